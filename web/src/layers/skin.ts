// The skin, or the fat under it. Each vertex blends four links' motions as dual quaternions.

import * as THREE from "three";

import { floats, unsignedInts, unsignedShorts } from "../bytes";
import { type Skin, skinned, table } from "../scene/skinning";
import { LOOK_DECLARATIONS, LOOK_SURFACE, LOOK_VARYINGS } from "./looks";
import type { Tissue } from "./messages";

const VERTEX = `${LOOK_VARYINGS}
attribute vec3 fatward, face;
attribute vec4 links, weights, paint;
uniform sampler2D motions;
uniform float thickness;
vec3 turn(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }
void skin(out vec3 place, out vec3 outward) {
  vec4 first = texelFetch(motions, ivec2(0, int(links[0])), 0), real = vec4(0.0), dual = vec4(0.0);
  for (int k = 0; k < 4; k++) {
    vec4 q = texelFetch(motions, ivec2(0, int(links[k])), 0);
    float weight = dot(q, first) < 0.0 ? -weights[k] : weights[k];
    real += weight * q;
    dual += weight * texelFetch(motions, ivec2(1, int(links[k])), 0);
  }
  dual /= length(real);
  real = normalize(real);
  place = turn(real, position + thickness * fatward) + real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz);
  outward = turn(real, normal);
  vPaint = paint;
  vFace = face;
  vLean = position;
}`;

function frameOf(links: Float32Array, link: number, into: THREE.Matrix4): THREE.Matrix4 {
  into.identity();
  for (let k = 0; k < 12; k++) into.elements[(4 * Math.floor(k / 3) + 12) % 16 + (k % 3)] = links[12 * link + k];
  return into;
}

export class SkinMesh extends THREE.Mesh<THREE.BufferGeometry, THREE.Material> {
  private readonly motions: Float32Array;
  private readonly unposed: THREE.Matrix4[];
  private readonly uniforms;

  constructor(readonly tissue: Tissue) {
    super();
    const frames = floats(tissue.frames);
    this.unposed = Array.from({ length: frames.length / 12 }, (_, k) => frameOf(frames, k, new THREE.Matrix4()).invert());
    this.motions = new Float32Array(8 * this.unposed.length);
    const { lean, outward, normals, face, weights, paint } = tissue;
    for (const [name, bytes] of Object.entries({ position: lean, fatward: outward, normal: normals, face, weights, paint })) {
      this.geometry.setAttribute(name, new THREE.BufferAttribute(floats(bytes), (3 * bytes.length) / lean.length));
    }
    this.geometry.setAttribute("links", new THREE.BufferAttribute(unsignedShorts(tissue.links), 4));
    this.geometry.setIndex(new THREE.BufferAttribute(unsignedInts(tissue.triangles), 1));
    this.uniforms = {
      motions: { value: table(this.motions, 2, THREE.RGBAFormat, THREE.FloatType) },
      thickness: { value: 0 },
      peeled: { value: false },
    };
    const skin: Skin = { name: "skin", uniforms: this.uniforms, vertex: VERTEX };
    const material = new THREE.MeshPhongMaterial({ specular: "#141414", shininess: 12 });
    this.material = skinned(material, skin, [LOOK_DECLARATIONS, LOOK_SURFACE]);
    this.customDepthMaterial = skinned(new THREE.MeshDepthMaterial(), skin);
    // It takes no shadows, whose hard edges would spoil the face.
    this.castShadow = true;
    this.frustumCulled = false;
  }

  show(bytes: Uint8Array, thickness: number, peeled: boolean): void {
    const links = floats(bytes);
    const [motion, real, dual] = [new THREE.Matrix4(), new THREE.Quaternion(), new THREE.Quaternion()];
    this.unposed.forEach((unposed, k) => {
      const { elements } = frameOf(links, k, motion).multiply(unposed);
      real.setFromRotationMatrix(motion).toArray(this.motions, 8 * k);
      dual.set(elements[12], elements[13], elements[14], 0).multiply(real).toArray(this.motions, 8 * k + 4);
    });
    this.uniforms.motions.value.needsUpdate = true;
    this.uniforms.thickness.value = thickness;
    this.uniforms.peeled.value = peeled;
  }

  release(): void {
    for (const each of [this.geometry, this.material, this.customDepthMaterial, this.uniforms.motions.value]) each?.dispose();
    this.removeFromParent();
  }
}

// All of a body's bones as one mesh. Each vertex rides on a link.

import * as THREE from "three";

import { floats, unsignedInts, unsignedShorts } from "../bytes";
import type { Bones } from "../messages";
import { Dress, DRESS_DECLARATIONS, DRESS_SURFACE, DRESS_VERTEX } from "./dress";
import { type Skin, skinned, table } from "./skinning";

const VERTEX = `${DRESS_VERTEX}
attribute float link;
uniform sampler2D frames;
void skin(out vec3 place, out vec3 outward) {
  int row = int(link);
  mat3 axes = mat3(
    texelFetch(frames, ivec2(1, row), 0).xyz,
    texelFetch(frames, ivec2(2, row), 0).xyz,
    texelFetch(frames, ivec2(3, row), 0).xyz);
  place = texelFetch(frames, ivec2(0, row), 0).xyz + axes * position * dress(row);
  outward = axes * normal;
}`;

export class BoneMesh extends THREE.Mesh<THREE.BufferGeometry, THREE.Material> {
  readonly dress: Dress;
  private readonly frames: Float32Array;
  private readonly texture: THREE.DataTexture;

  constructor(bones: Bones, ghostly: boolean) {
    super();
    this.frames = new Float32Array(16 * bones.link_count);
    this.texture = table(this.frames, 4, THREE.RGBAFormat, THREE.FloatType);
    this.geometry.setAttribute("position", new THREE.BufferAttribute(floats(bones.vertices), 3));
    this.geometry.setAttribute("normal", new THREE.BufferAttribute(floats(bones.normals), 3));
    this.geometry.setAttribute("link", new THREE.BufferAttribute(unsignedShorts(bones.links), 1));
    this.geometry.setIndex(new THREE.BufferAttribute(unsignedInts(bones.triangles), 1));
    this.dress = new Dress(bones.link_count);
    const skin: Skin = { name: "bones", uniforms: { frames: { value: this.texture }, dresses: this.dress.uniform }, vertex: VERTEX };
    const look = ghostly
      ? { color: "#7fdcf0", emissive: "#1d5866", transparent: true, opacity: 0.35, depthWrite: false }
      : { color: "#e9e1cf", specular: "#1a1a1a", shininess: 20 };
    this.material = skinned(new THREE.MeshPhongMaterial(look), skin, [DRESS_DECLARATIONS, DRESS_SURFACE]);
    this.customDepthMaterial = skinned(new THREE.MeshDepthMaterial(), skin);
    this.castShadow = this.receiveShadow = !ghostly;
    this.frustumCulled = this.visible = false;
  }

  move(bytes: Uint8Array): void {
    const links = floats(bytes);
    this.visible = links.length * 4 === this.frames.length * 3;
    for (let k = 0; this.visible && k < links.length; k++) this.frames[k + Math.floor(k / 3)] = links[k];
    this.texture.needsUpdate = true;
  }

  release(): void {
    for (const each of [this.geometry, this.material, this.customDepthMaterial, this.texture, this.dress.uniform.value]) each?.dispose();
    this.removeFromParent();
  }
}

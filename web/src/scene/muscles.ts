// All muscles as one instanced mesh. The server shapes them as rings; this only skins those.

import * as THREE from "three";

import { floats } from "../bytes";
import type { Body, Frame } from "../messages";
import type { Settings } from "../state";
import { Dress, DRESS_DECLARATIONS, DRESS_SURFACE, DRESS_VERTEX } from "./dress";
import { type Skin, skinned, table } from "./skinning";

const VARYINGS = "varying vec4 vLook; varying vec2 vRound, vHarm;";

// A vertex's "position" is its ring, its angle round the ring, and how fleshy the ring is.
const VERTEX = `${VARYINGS}${DRESS_VERTEX}
uniform highp isampler2D rings;
uniform sampler2D looks;
uniform vec3 focus;
uniform vec3 units; // of position, of radius, and the last ring
vec4 ring(int i) {
  return vec4(texelFetch(rings, ivec2(2 * clamp(i, 0, int(units.z)), gl_InstanceID), 0)) * units.xxxy;
}
vec3 turn(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }
void skin(out vec3 place, out vec3 outward) {
  int i = int(position.x);
  vec4 here = ring(i), change = ring(i + 1) - ring(i - 1);
  vec4 q = normalize(vec4(texelFetch(rings, ivec2(2 * i + 1, gl_InstanceID), 0)));
  vRound = vec2(cos(position.y), sin(position.y));
  place = focus + here.xyz + here.w * dress(gl_InstanceID) * turn(q, vec3(vRound, 0.0));
  outward = turn(q, normalize(vec3(vRound, -change.w / max(length(change.xyz), 1e-5))));
  vHarm = texelFetch(looks, ivec2(0, gl_InstanceID), 0).zw;
  vLook = vec4(texelFetch(looks, ivec2(0, gl_InstanceID), 0).xy, position.z, position.x);
}`;

const DECLARATIONS = `${VARYINGS} uniform vec3 rest, lit; uniform float fullScale;`;
// The ends are mixed as the legend's gradient mixes them, and only then made linear.
const SURFACE = `
float share = clamp(vLook.x / fullScale, 0.0, 1.0);
float angle = atan(vRound.y, vRound.x);
float fibres = 1.0 + 0.07 * sin(23.0 * angle) * sin(9.0 * angle) * clamp(1.0 - 6.0 * length(fwidth(vRound)), 0.0, 1.0);
vec3 flesh = pow(mix(rest, lit, share), vec3(2.2)) * fibres;
bool noData = vLook.x < -0.5;
if (noData) flesh = vec3(0.16, 0.18, 0.21) * (fract(vLook.w) < 0.5 ? 1.0 : 1.45);
// Paralysis turns a muscle blue. A torn one is hatched, the more heavily the more is torn.
if (vHarm.y > 0.0) flesh = mix(flesh, vec3(0.11, 0.34, 0.91), 0.2 + 0.8 * vHarm.y);
float hatch = abs(fract(1.5 * vLook.w + 0.6 * vRound.x) - 0.5), blur = 0.75 * fwidth(vLook.w);
if (vHarm.x > 0.0) flesh = mix(flesh, vec3(0.01, 0.47, 0.36), smoothstep(-blur, blur, 0.07 + 0.26 * vHarm.x - hatch));
diffuseColor.rgb = mix(vec3(0.62, 0.62, 0.64), flesh, smoothstep(0.0, 1.0, vLook.z));
totalEmissiveRadiance = (noData ? 0.0 : 0.3 * share) * vLook.z * flesh + vLook.y * vec3(0.05, 0.3, 0.4);`;

const asShown = (hex: string, into: THREE.Color) => into.setStyle(hex, THREE.LinearSRGBColorSpace);

export class MuscleMesh extends THREE.Mesh<THREE.InstancedBufferGeometry, THREE.Material> {
  readonly dress: Dress;
  private readonly rings: Int16Array;
  /** By muscle: its activation, or -1 for no data; 1 if it is pointed at; and the shares torn and paralysed. */
  private readonly looks: Float32Array;
  private readonly uniforms;

  constructor(private readonly body: Body) {
    super(new THREE.InstancedBufferGeometry());
    const { rings, sides, flesh, triangles, position_unit, radius_unit } = body.mesh;
    const corners = flesh.flatMap((fleshy, i) =>
      Array.from({ length: sides }, (_, j) => [i, (2 * Math.PI * j) / sides, fleshy]).flat(),
    );
    this.geometry.setAttribute("position", new THREE.Float32BufferAttribute(corners, 3));
    // Without this attribute three.js would shade each triangle flat.
    this.geometry.setAttribute("normal", this.geometry.getAttribute("position"));
    this.geometry.setIndex(triangles);
    this.geometry.instanceCount = body.groups.length;
    this.rings = new Int16Array(8 * rings * Math.max(body.groups.length, 1));
    this.looks = new Float32Array(4 * Math.max(body.groups.length, 1));
    this.dress = new Dress(body.groups.length);
    this.uniforms = {
      dresses: this.dress.uniform,
      rings: { value: table(this.rings, 2 * rings, THREE.RGBAIntegerFormat, THREE.ShortType) },
      looks: { value: table(this.looks, 1, THREE.RGBAFormat, THREE.FloatType) },
      focus: { value: new THREE.Vector3() },
      units: { value: new THREE.Vector3(position_unit, radius_unit, rings - 1) },
      rest: { value: new THREE.Color() },
      lit: { value: new THREE.Color() },
      fullScale: { value: 1 },
    };
    const skin: Skin = { name: "muscles", uniforms: this.uniforms, vertex: VERTEX };
    const material = new THREE.MeshPhongMaterial({ specular: "#3a3a3a", shininess: 36 });
    this.material = skinned(material, skin, [DECLARATIONS + DRESS_DECLARATIONS, SURFACE + DRESS_SURFACE]);
    this.customDepthMaterial = skinned(new THREE.MeshDepthMaterial(), skin);
    this.castShadow = this.receiveShadow = true;
    this.frustumCulled = this.visible = false;
  }

  show(frame: Frame, settings: Settings, pointedAt: number[]): void {
    const { uniforms } = this;
    this.visible = settings.muscles && this.body.groups.length > 0;
    new Uint8Array(this.rings.buffer).set(frame.rings);
    const activations = floats(frame.muscles);
    if (settings.mean) this.average(activations);
    activations.forEach((activation, m) => {
      this.looks[4 * m] = Number.isNaN(activation) ? -1 : Math.max(activation, 0);
      this.looks[4 * m + 1] = 0;
    });
    for (const m of pointedAt) this.looks[4 * m + 1] = 1;
    uniforms.rings.value.needsUpdate = uniforms.looks.value.needsUpdate = true;
    uniforms.focus.value.fromArray(frame.focus);
    asShown(settings.rest, uniforms.rest.value);
    asShown(settings.active, uniforms.lit.value);
    uniforms.fullScale.value = settings.fullScale;
  }

  /** Takes effect with the next `show`. */
  harm(shares: { torn: number[]; paralysed: number[] } | null): void {
    for (let m = 0; m < this.body.groups.length; m++) {
      this.looks[4 * m + 2] = shares?.torn[m] ?? 0;
      this.looks[4 * m + 3] = shares?.paralysed[m] ?? 0;
    }
  }

  /** Give each line that has data the mean of its anatomical muscle's. */
  private average(activations: Float32Array): void {
    const { groups } = this.body;
    const totals = new Float32Array(groups.length);
    const counts = new Float32Array(groups.length);
    const known = groups.flatMap((_, m) => (Number.isNaN(activations[m]) ? [] : [m]));
    for (const m of known) {
      totals[groups[m]] += activations[m];
      counts[groups[m]] += 1;
    }
    for (const m of known) activations[m] = totals[groups[m]] / counts[groups[m]];
  }

  /** The muscle that a ray meets first, or null. */
  pick(ray: THREE.Ray): number | null {
    if (!this.visible) return null;
    const { rings, position_unit, radius_unit } = this.body.mesh;
    const local = new THREE.Ray(ray.origin.clone().sub(this.uniforms.focus.value), ray.direction);
    const [a, b, onRay] = [new THREE.Vector3(), new THREE.Vector3(), new THREE.Vector3()];
    let nearest = Infinity;
    let found: number | null = null;
    for (let k = 0; k < rings * this.body.groups.length; k++) {
      if (k % rings === rings - 1 || !this.dress.size(Math.floor(k / rings))) continue;
      a.fromArray(this.rings, 8 * k).multiplyScalar(position_unit);
      b.fromArray(this.rings, 8 * k + 8).multiplyScalar(position_unit);
      const radius = Math.max((radius_unit * (this.rings[8 * k + 3] + this.rings[8 * k + 11])) / 2, 0.002);
      const spare = radius ** 2 - local.distanceSqToSegment(a, b, onRay);
      const distance = spare > 0 ? onRay.distanceTo(local.origin) - Math.sqrt(spare) : Infinity;
      if (distance < nearest) [nearest, found] = [distance, Math.floor(k / rings)];
    }
    return found;
  }

  release(): void {
    const { rings, looks, dresses } = this.uniforms;
    for (const each of [this.geometry, this.material, this.customDepthMaterial, rings.value, looks.value, dresses.value]) each?.dispose();
    this.removeFromParent();
  }
}

// The colour, size and transparency that a program has given to bones or to muscles.

import * as THREE from "three";

import type { Look } from "../messages";
import { table } from "./skinning";

/** `dress(row)` gives the factor for a part's size, which is zero for a hidden one. */
export const DRESS_VERTEX = `
uniform sampler2D dresses;
varying vec4 vDress;
float dress(int row) {
  vDress = texelFetch(dresses, ivec2(0, row), 0);
  return texelFetch(dresses, ivec2(1, row), 0).x;
}`;

export const DRESS_DECLARATIONS = "varying vec4 vDress;";
// The parts of one mesh cannot be sorted by depth, so a see-through one leaves out some of its
// pixels. Discarding slows every pixel down, and is compiled in only while it is needed.
export const DRESS_SURFACE = `
if (vDress.r >= 0.0) { diffuseColor.rgb = vDress.rgb; totalEmissiveRadiance *= 0.0; }
#ifdef SCREENED
if (fract(dot(floor(gl_FragCoord.xy), vec2(0.75487766, 0.56984029))) > vDress.a + 0.001) discard;
#endif`;

const PLAIN = [-1, -1, -1, 1, 1, 0, 0, 0];

export class Dress {
  readonly uniform: { value: THREE.DataTexture };
  private readonly rows: Float32Array;

  constructor(private readonly count: number) {
    this.rows = new Float32Array(8 * Math.max(count, 1));
    this.uniform = { value: table(this.rows, 2, THREE.RGBAFormat, THREE.FloatType) };
    this.fill([]);
  }

  put(looks: Look[], material: THREE.Material): void {
    this.fill(looks);
    const screened = looks.some(({ transparency = 0 }) => transparency > 0 && transparency < 100);
    if (screened === Boolean(material.defines?.SCREENED)) return;
    material.defines = screened ? { SCREENED: 1 } : {};
    material.needsUpdate = true;
  }

  size(row: number): number {
    return this.rows[8 * row + 4];
  }

  private fill(looks: Look[]): void {
    for (let row = 0; row < this.count; row++) this.rows.set(PLAIN, 8 * row);
    for (const { index, colour, size = 1, transparency = 0, visible } of looks) {
      if (index >= this.count) continue;
      if (colour) new THREE.Color().fromArray(colour).convertSRGBToLinear().toArray(this.rows, 8 * index);
      this.rows.set([1 - transparency / 100, visible && transparency < 100 ? size : 0], 8 * index + 3);
    }
    this.uniform.value.needsUpdate = true;
  }
}

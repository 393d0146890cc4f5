// Wounds and fractures, drawn over the body as on a diagram. Each rides on a link.

import * as THREE from "three";

import { floats } from "../bytes";
import type { Frame } from "../messages";
import type { Break, Cavity, Injuries } from "./messages";

const UP = new THREE.Vector3(0, 1, 0);
const OVER = { transparent: true, depthTest: false, depthWrite: false };
const flat = (color: string) => new THREE.MeshBasicMaterial({ color, ...OVER });

/** One colour, and another where the surface turns away, which outlines it from any side. */
function outlined(face: string, edge: string, opacity: number): THREE.Material {
  return new THREE.ShaderMaterial({
    ...OVER,
    uniforms: { face: { value: new THREE.Color(face) }, edge: { value: new THREE.Color(edge) }, opacity: { value: opacity } },
    vertexShader: `varying vec3 vNormal, vPlace;
void main() {
  vNormal = normalMatrix * normal;
  vPlace = (modelViewMatrix * vec4(position, 1.0)).xyz;
  gl_Position = projectionMatrix * vec4(vPlace, 1.0);
}`,
    fragmentShader: `varying vec3 vNormal, vPlace; uniform vec3 face, edge; uniform float opacity;
void main() {
  float rim = smoothstep(0.6, 0.3, abs(dot(normalize(vNormal), normalize(vPlace))));
  gl_FragColor = vec4(mix(face, edge, rim), mix(opacity, max(opacity, 0.7), rim));
  #include <colorspace_fragment>
}`,
  });
}

const LOOKS = {
  temporary: outlined("#bfe6ff", "#e8f6ff", 0.22),
  permanent: outlined("#d6283b", "#ffffff", 1),
  pointer: flat("#ffffff"),
  broken: flat("#ff8a1f"),
};
const ORDER = Object.keys(LOOKS);

function part(look: keyof typeof LOOKS, geometry: THREE.BufferGeometry): THREE.Mesh {
  return Object.assign(new THREE.Mesh(geometry, LOOKS[look]), { renderOrder: 10 + ORDER.indexOf(look) });
}

const ring = (radius: number, at: number) => new THREE.TorusGeometry(radius, 0.0011, 6, 40).rotateX(Math.PI / 2).translate(0, at, 0);

/** Along Y from the entry, with an arrow that points into it. */
function wound({ depths, permanent, temporary }: Cavity): THREE.Mesh[] {
  const end = depths.at(-1)!;
  const cavity = (radii: number[]) => {
    const outline = [[0, 0], [radii[0], 0], ...radii.map((r, k) => [r, depths[k]]), [radii.at(-1)!, end], [0, end]];
    return new THREE.LatheGeometry(outline.map(([r, y]) => new THREE.Vector2(r, y)), 32);
  };
  return [
    part("temporary", cavity(temporary)),
    part("permanent", cavity(permanent)),
    part("pointer", ring(temporary[0] + 0.002, 0)),
    part("pointer", new THREE.ConeGeometry(0.008, 0.026, 16).translate(0, -0.022, 0)),
    part("pointer", new THREE.CylinderGeometry(0.0018, 0.0018, 0.09, 8).translate(0, -0.078, 0)),
  ];
}

/** A zigzag round the bone's middle. */
function crack({ radius }: Break): THREE.Mesh[] {
  const corner = (k: number) => new THREE.Vector3().setFromCylindricalCoords(radius + 0.004, (k * Math.PI) / 5, k % 2 ? 0.007 : -0.007);
  const path = new THREE.CurvePath<THREE.Vector3>();
  for (let k = 0; k < 10; k++) path.add(new THREE.LineCurve3(corner(k), corner(k + 1)));
  return [part("broken", new THREE.TubeGeometry(path, 60, 0.0024, 6, true))];
}

export class InjuryMarks extends THREE.Group {
  private shown: Injuries | null = null;
  private riders: { link: number; rider: THREE.Group }[] = [];

  show(injuries: Injuries | null, frame: Frame): void {
    if (injuries !== this.shown) this.build(injuries);
    const links = this.riders.length ? floats(frame.links) : [];
    for (const { link, rider } of this.riders) {
      const [origin, x, y, z] = [0, 3, 6, 9].map((k) => new THREE.Vector3().fromArray(links, 12 * link + k));
      rider.matrix.makeBasis(x, y, z).setPosition(origin);
      rider.matrixWorldNeedsUpdate = true;
    }
  }

  private build(injuries: Injuries | null): void {
    this.traverse((each) => (each as Partial<THREE.Mesh>).geometry?.dispose());
    this.clear();
    [this.shown, this.riders] = [injuries, []];
    for (const each of injuries?.cavities ?? []) this.seat(wound(each), each.link, each.entry, each.direction);
    for (const each of injuries?.breaks ?? []) this.seat(crack(each), each.link, each.middle, each.axis);
  }

  private seat(parts: THREE.Mesh[], link: number, place: number[], axis: number[]): void {
    for (const each of parts) {
      each.position.fromArray(place);
      each.quaternion.setFromUnitVectors(UP, new THREE.Vector3().fromArray(axis).normalize());
    }
    const rider = Object.assign(new THREE.Group(), { matrixAutoUpdate: false }).add(...parts);
    this.riders.push({ link, rider });
    this.add(rider);
  }
}

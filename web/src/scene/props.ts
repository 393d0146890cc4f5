// A program's objects, trajectories and texts.

import * as THREE from "three";
import { Line2 } from "three/addons/lines/Line2.js";
import { LineGeometry } from "three/addons/lines/LineGeometry.js";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";

import { floats, unsignedInts } from "../bytes";
import type { Prop, PropMesh } from "../messages";

// Each fills a box of one unit.
const SHAPES = new Map<string, () => THREE.BufferGeometry>([
  ["sphere", () => new THREE.SphereGeometry(0.5, 32, 20)],
  ["box", () => new THREE.BoxGeometry()],
  ["cylinder", () => new THREE.CylinderGeometry(0.5, 0.5, 1, 32)],
  ["cone", () => new THREE.ConeGeometry(0.5, 1, 32)],
]);
const ORIGIN = [0, 0, 0];
const LINE = 64; // pixels, in a text's picture
const LARGEST_PICTURE = 1024;

/** One prop. It keeps its material while it lasts, because a new one means compiling a shader. */
interface Drawn {
  shape: string;
  thing: THREE.Object3D;
  material: THREE.MeshPhongMaterial | THREE.SpriteMaterial | LineMaterial;
  update(prop: Prop): void;
  release?(): void;
}

export class PropGroup extends THREE.Group {
  private readonly drawn = new Map<string, Drawn>();
  private geometries = new Map<string, THREE.BufferGeometry>();
  private meshes: PropMesh[] | null = null;

  show(props: Prop[], meshes: PropMesh[]): void {
    const afresh = meshes !== this.meshes;
    if (afresh) this.makeGeometries(meshes);
    const shapes = new Map(props.map((each) => [each.name, each.shape]));
    for (const [name, drawn] of this.drawn) {
      if (!afresh && shapes.get(name) === drawn.shape) continue;
      drawn.thing.removeFromParent();
      drawn.material.dispose();
      drawn.release?.();
      this.drawn.delete(name);
    }
    for (const prop of props) {
      const drawn = this.drawn.get(prop.name) ?? this.make(prop);
      if (drawn) arrange(drawn, prop);
    }
  }

  private makeGeometries(meshes: PropMesh[]): void {
    this.meshes = meshes;
    for (const each of this.geometries.values()) each.dispose();
    this.geometries = new Map([...SHAPES].map(([name, make]) => [name, make()]));
    for (const { name, vertices, triangles } of meshes) {
      const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(floats(vertices), 3));
      this.geometries.set(name, geometry.setIndex(new THREE.BufferAttribute(unsignedInts(triangles), 1)));
    }
  }

  /** Null for a mesh that has yet to arrive. */
  private make({ name, shape }: Prop): Drawn | null {
    const geometry = this.geometries.get(shape);
    const drawn = shape === "text" ? text() : shape === "trajectory" ? trajectory() : geometry && solid(shape, geometry);
    if (!drawn) return null;
    this.drawn.set(name, drawn);
    this.add(drawn.thing);
    return drawn;
  }
}

function arrange(drawn: Drawn, prop: Prop): void {
  const { thing, material } = drawn;
  const opacity = 1 - (prop.transparency ?? 0) / 100;
  const [x, y, z] = prop.rotation ?? ORIGIN;
  thing.position.fromArray(prop.position ?? ORIGIN);
  thing.rotation.set(x, y, z, "XYZ");
  thing.visible = Boolean(prop.visible) && opacity > 0;
  if (prop.colour) material.color.fromArray(prop.colour).convertSRGBToLinear();
  else material.color.set(prop.shape === "text" ? "#ffffff" : "#4cc9f0");
  const transparent = opacity < 1 || prop.shape === "text";
  if (transparent !== material.transparent) material.needsUpdate = true;
  Object.assign(material, { opacity, transparent, depthWrite: !transparent });
  drawn.update(prop);
}

function solid(shape: string, geometry: THREE.BufferGeometry): Drawn {
  // A user's mesh may be open, or wound either way.
  const material = new THREE.MeshPhongMaterial(SHAPES.has(shape) ? {} : { flatShading: true, side: THREE.DoubleSide });
  const thing = new THREE.Mesh(geometry, material);
  thing.castShadow = true;
  return { shape, thing, material, update: (prop) => void thing.scale.fromArray(prop.size) };
}

function trajectory(): Drawn {
  const material = new LineMaterial({ worldUnits: true });
  const thing = new Line2(new LineGeometry(), material);
  let shown: Uint8Array = new Uint8Array();
  const update = ({ size, points = shown }: Prop) => {
    material.linewidth = size[0];
    if (points.length < 24) thing.visible = false;
    else if (points.length !== shown.length || points.some((byte, k) => byte !== shown[k])) {
      thing.geometry.dispose();
      thing.geometry = new LineGeometry().setPositions(floats((shown = points)));
    }
  };
  return { shape: "trajectory", thing, material, update, release: () => thing.geometry.dispose() };
}

function text(): Drawn {
  const material = new THREE.SpriteMaterial();
  const thing = new THREE.Sprite(material);
  let shown = "";
  let extent = [0, 0];
  const update = (prop: Prop) => {
    // One with no position is a caption, which the page writes over the picture.
    if (!prop.position || !prop.text) return void (thing.visible = false);
    if (prop.text !== shown) {
      material.map?.dispose();
      [material.map, extent] = picture((shown = prop.text));
    }
    thing.scale.set(extent[0] * prop.size[0], extent[1] * prop.size[0], 1);
  };
  return { shape: "text", thing, material, update, release: () => material.map?.dispose() };
}

/** White writing, and its width and height in lines. */
function picture(words: string): [THREE.CanvasTexture, number[]] {
  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d")!;
  const lines = words.split("\n");
  const font = (pen.font = `600 ${0.75 * LINE}px system-ui, sans-serif`);
  const [width, height] = [Math.max(...lines.map((line) => pen.measureText(line).width)) + 16, LINE * lines.length];
  const scale = Math.min(1, LARGEST_PICTURE / Math.max(width, height));
  Object.assign(canvas, { width: Math.ceil(scale * width), height: Math.ceil(scale * height) });
  Object.assign(pen, { font, fillStyle: "#fff", lineWidth: 6, lineJoin: "round", textAlign: "center", textBaseline: "middle" });
  pen.scale(scale, scale);
  lines.forEach((line, k) => {
    pen.strokeText(line, width / 2, (k + 0.5) * LINE);
    pen.fillText(line, width / 2, (k + 0.5) * LINE);
  });
  const texture = new THREE.CanvasTexture(canvas);
  texture.colorSpace = THREE.SRGBColorSpace;
  return [texture, [width / LINE, lines.length]];
}

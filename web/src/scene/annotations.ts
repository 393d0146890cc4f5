// Markers, the gaps between them and the model's, and ground forces.

import * as THREE from "three";

import { floats } from "../bytes";
import type { Frame } from "../messages";
import type { Settings } from "../state";

const MOST = 512;
export const METRES_PER_NEWTON = 0.001;
const UP = new THREE.Vector3(0, 1, 0);
const [from, along, size] = [new THREE.Vector3(), new THREE.Vector3(), new THREE.Vector3()];
const turn = new THREE.Quaternion();
const matrix = new THREE.Matrix4();

/** Copies of one shape, which stands on the origin and is one unit tall. */
class Copies extends THREE.InstancedMesh {
  constructor(geometry: THREE.BufferGeometry, color: string) {
    super(geometry, new THREE.MeshLambertMaterial({ color, emissive: color, emissiveIntensity: 0.35 }), MOST);
    this.frustumCulled = false;
  }

  put(start: THREE.Vector3, direction: THREE.Vector3, length: number): void {
    if (this.count >= MOST || !(length > 0) || Number.isNaN(start.x)) return;
    turn.setFromUnitVectors(UP, direction);
    this.setMatrixAt(this.count++, matrix.compose(start, turn, size.set(1, length, 1)));
    this.instanceMatrix.needsUpdate = this.visible = true;
  }
}

const rod = (radius: number) => new THREE.CylinderGeometry(radius, radius, 1, 10).translate(0, 0.5, 0);

export class Annotations extends THREE.Group {
  private readonly markers = new Copies(new THREE.SphereGeometry(0.011, 10, 8), "#4cc9f0");
  private readonly errors = new Copies(rod(0.004), "#ff4d4d");
  private readonly shafts = new Copies(rod(0.006), "#5fd6b4");
  private readonly heads = new Copies(new THREE.ConeGeometry(0.018, 1, 14).translate(0, 0.5, 0), "#5fd6b4");
  private readonly all = [this.markers, this.errors, this.shafts, this.heads];

  constructor() {
    super();
    this.add(...this.all);
    this.hide();
  }

  private hide(): void {
    for (const each of this.all) [each.count, each.visible] = [0, false];
  }

  show(frame: Frame, settings: Settings): void {
    this.hide();
    const markers = floats(frame.markers);
    for (let k = 0; k < markers.length; k += 6) {
      from.fromArray(markers, k);
      if (settings.markers) this.markers.put(from, UP, 1);
      const error = along.fromArray(markers, k + 3).sub(from).length();
      if (settings.errors) this.errors.put(from, along.normalize(), error);
    }
    const loads = floats(frame.loads);
    for (let k = 0; settings.forces && k < loads.length; k += 6) {
      const length = along.fromArray(loads, k + 3).length() * METRES_PER_NEWTON;
      if (!(length > 0.02)) continue;
      const head = Math.min(0.06, length / 2);
      this.shafts.put(from.fromArray(loads, k), along.normalize(), length - head);
      this.heads.put(from.addScaledVector(along, length - head), along, head);
    }
  }
}

// Draws a scene once, or once for each eye.

import * as THREE from "three";

import type { Stereo } from "../state";
import type { Camera } from "./camera";

const eyes = new THREE.StereoCamera();
const size = new THREE.Vector2();

export function draw(renderer: THREE.WebGLRenderer, scene: THREE.Scene, camera: Camera, stereo: Stereo): void {
  renderer.shadowMap.needsUpdate = true;
  if (stereo === "off") return renderer.render(scene, camera);
  camera.focus = camera.convergence;
  camera.updateMatrixWorld();
  eyes.aspect = stereo === "side-by-side" ? 0.5 : 1;
  eyes.update(camera);
  if (stereo === "anaglyph") {
    // The left eye keeps the red channel, and the right eye overwrites the rest.
    const gl = renderer.getContext();
    renderer.render(scene, eyes.cameraL);
    gl.colorMask(false, true, true, true);
    renderer.render(scene, eyes.cameraR);
    gl.colorMask(true, true, true, true);
    return;
  }
  const { x: width, y: height } = renderer.getSize(size);
  renderer.setScissorTest(true);
  [eyes.cameraL, eyes.cameraR].forEach((eye, k) => {
    renderer.setScissor((k * width) / 2, 0, width / 2, height);
    renderer.setViewport((k * width) / 2, 0, width / 2, height);
    renderer.render(scene, eye);
  });
  renderer.setScissorTest(false);
  renderer.setViewport(0, 0, width, height);
}

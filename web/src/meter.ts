// Measures this viewer, for the overlay and the benchmark.

import { signal } from "@preact/signals";

export interface Reading {
  framesPerSecond: number;
  /** Script time for a frame: reading it, updating the scene and issuing the draw calls. */
  scriptMs: number;
  renderMs: number;
  drawCalls: number;
  bytes: number;
  dropped: number;
}

const counts = { frames: 0, script: 0, received: 0, reading: 0, render: 0, calls: 0, bytes: 0, dropped: 0, total: 0 };
let lastNumber = 0;
let since = performance.now();

export const reading = signal<Reading | null>(null);

export function restartCount(): void {
  lastNumber = 0;
}

export function countScript(milliseconds: number): void {
  counts.script += milliseconds;
}

export function countReceived(bytes: number, milliseconds: number): void {
  counts.received += 1;
  counts.reading += milliseconds;
  counts.bytes = bytes;
}

/** Frames are numbered by the server, so a gap is what this viewer never drew. */
export function countDrawn(number: number, renderMs: number, calls: number): void {
  if (lastNumber && number > lastNumber) counts.dropped += number - lastNumber - 1;
  lastNumber = number;
  counts.frames += 1;
  counts.render += renderMs;
  counts.calls = calls;
}

setInterval(() => {
  const now = performance.now();
  const last = reading.peek();
  counts.total += counts.dropped;
  reading.value = {
    framesPerSecond: (1000 * counts.frames) / (now - since),
    scriptMs: counts.frames ? counts.script / counts.frames + counts.reading / Math.max(counts.received, 1) : (last?.scriptMs ?? 0),
    renderMs: counts.frames ? counts.render / counts.frames : (last?.renderMs ?? 0),
    drawCalls: counts.calls,
    bytes: counts.bytes,
    dropped: counts.total,
  };
  since = now;
  counts.frames = counts.script = counts.received = counts.reading = counts.render = counts.dropped = 0;
}, 1000);

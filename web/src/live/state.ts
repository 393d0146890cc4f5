// What the server says of the live session.

import { signal } from "@preact/signals";

import { channel } from "../connection";
import { notice, operator } from "../state";
import type { FromBrowser, Gauge, LiveStatus, ToBrowser } from "./messages";

export const status = signal<LiveStatus | null>(null);
export const gauge = signal<Gauge | null>(null);

export const send = channel<ToBrowser, FromBrowser>((message) => {
  if (message.type === "Gauge") gauge.value = message;
  if (message.type !== "LiveStatus") return;
  // A recording that stops by itself must be seen, whichever panel is open.
  const { problem } = message.recording;
  if (problem && problem !== status.value?.recording.problem && operator.value) notice.value = problem;
  status.value = message;
});

export const clock = (seconds: number) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

// The operator's choice of layers, which every viewer follows.

import { computed, signal } from "@preact/signals";

import { channel } from "../connection";
import type { Hello } from "../messages";
import { body } from "../state";
import type { FromBrowser, ShowLayers, Tissue, ToBrowser } from "./messages";

export type Choice = Required<ShowLayers>;

const PLAIN: Choice = { type: "ShowLayers", outermost: "muscle", fat: 0.01, relaxed: false, section: "none", place: 0, tilt: 0 };

export const layers = signal(PLAIN);
const lastTissue = signal<Tissue | null>(null);
/** Null until the server has made it for the body now shown. */
export const tissue = computed(() => (lastTissue.value?.body === body.value?.id ? lastTissue.value : null));
export const outermost = computed(() => layers.value.outermost);

const send = channel<ToBrowser | Hello, FromBrowser>((message) => {
  // The server may be a new one, which says nothing until there is a choice.
  if (message.type === "Hello") [layers.value, lastTissue.value] = [PLAIN, null];
  if (message.type === "ShowLayers") layers.value = { ...layers.peek(), ...message };
  if (message.type === "Tissue") lastTissue.value = message;
});

export function choose(some: Partial<Choice>): void {
  send((layers.value = { ...layers.value, ...some }));
}

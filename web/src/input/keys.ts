// Keyboard shortcuts. They stand aside for a control that uses the same key.

import { control } from "../connection";
import { operator, playback, type View, view } from "../state";

export const VIEWS: View[] = ["Oblique", "Front", "Back", "Left", "Right", "Top", "First person"];

export function onKey(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, select")) return;
  const name = VIEWS[Number(event.key) - 1];
  if (name) view.value = { name };
  else if (!operator.value) return;
  else if (event.key === " " && !target.closest("button, summary, a")) control({ playing: !playback.value?.playing });
  else if (event.key === "ArrowLeft") control({ step: -1 });
  else if (event.key === "ArrowRight") control({ step: 1 });
  else return;
  event.preventDefault();
}

// A program's texts that have no place in the scene.

import { computed } from "@preact/signals";

import { cssColour, props, soundBlocked } from "../props";
import "./captions.css";

const USUAL_SIZE = 0.08;
const captions = computed(() => props.value.objects?.filter((each) => each.text && each.visible && !each.position) ?? []);

export function Captions() {
  return (
    <div class="captions" aria-live="polite">
      {captions.value.map(({ name, text, size, colour, transparency = 0 }) => (
        <p key={name} style={{ fontSize: `${Math.min(size[0] / USUAL_SIZE, 6)}em`, color: colour && cssColour(colour), opacity: 1 - transparency / 100 }}>
          {text}
        </p>
      ))}
      {soundBlocked.value && <small>Click or tap the page to allow sound.</small>}
    </div>
  );
}

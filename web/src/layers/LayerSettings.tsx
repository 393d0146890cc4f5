// Peeling the layers and cutting a section, for every viewer.

import { body } from "../state";
import { choose, type Choice, layers, tissue } from "./state";

const LAYERS = { skin: "Skin", fat: "Fat", muscle: "Muscle", bone: "Bone" } as const;
const SECTIONS = { none: "None", frontal: "Frontal", sagittal: "Sagittal", transverse: "Transverse" } as const;

function Buttons({ field, names }: { field: "outermost" | "section"; names: Record<string, string> }) {
  const reset: Partial<Choice> = field === "section" ? { place: 0, tilt: 0 } : {};
  return (
    <div class="row wraps">
      {Object.entries(names).map(([value, text]) => (
        <button aria-pressed={layers.value[field] === value} onClick={() => choose({ ...reset, [field]: value })}>{text}</button>
      ))}
    </div>
  );
}

/** The range is in the unit shown, of which `per` make one of the field's. */
function Slider(props: { field: "fat" | "place" | "tilt"; text: string; unit: string; per: number; min: number; max: number }) {
  const { field, text, unit, per, min, max } = props;
  const value = Math.round(per * layers.value[field]);
  return (
    <label class="field">
      {text} {value}{unit}
      <input type="range" aria-label={text} min={min} max={max} value={value} onInput={(e) => choose({ [field]: e.currentTarget.valueAsNumber / per })} />
    </label>
  );
}

export function LayerSettings() {
  const { outermost, relaxed, section } = layers.value;
  const [covered, cut] = [outermost === "skin" || outermost === "fat", section !== "none"];
  const reach = Math.round((section === "transverse" ? 600 : 250) * (body.value?.size ?? 1));
  return (
    <>
      <h2>Layers, on every page</h2>
      <Buttons field="outermost" names={LAYERS} />
      {(covered || cut || relaxed) && !tissue.value && <p class="hint" role="status">Making the layers…</p>}
      {covered && <Slider field="fat" text="Fat on the thighs" unit=" mm" per={1000} min={2} max={40} />}
      <label class="switch">
        <input type="checkbox" checked={relaxed || cut} disabled={cut} onChange={(e) => choose({ relaxed: e.currentTarget.checked })} />
        Push overlapping tissue apart
      </label>
      <h2>Section</h2>
      <Buttons field="section" names={SECTIONS} />
      {cut && <Slider field="place" text="Plane at" unit=" mm" per={1000} min={-reach} max={reach} />}
      {cut && <Slider field="tilt" text="Tilt" unit="°" per={180 / Math.PI} min={-60} max={60} />}
      {cut && <p class="hint">Red is muscle, yellow fat and ivory bone. Grey is what the model lacks, such as organs. The shapes are estimates.</p>}
    </>
  );
}

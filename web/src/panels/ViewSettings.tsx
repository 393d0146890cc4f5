// How this viewer draws the stage. Only the layers affect the others.

import { VIEWS } from "../input/keys";
import { LayerSettings } from "../layers/LayerSettings";
import { change, operator, PALETTES, settings, type Stereo, view } from "../state";

const SWITCHES = [
  ["muscles", "Muscles"],
  ["mean", "One mean colour for a muscle of several lines"],
  ["markers", "Markers"],
  ["errors", "Marker errors"],
  ["forces", "Ground forces (1 m is 1,000 N)"],
  ["overlay", "Frame rate and render time"],
] as const;

function Switch({ name, text }: { name: (typeof SWITCHES)[number][0] | "follow"; text: string }) {
  return (
    <label class="switch">
      <input type="checkbox" checked={settings.value[name]} onChange={(e) => change({ [name]: e.currentTarget.checked })} />
      {text}
    </label>
  );
}

export function ViewSettings() {
  const now = settings.value;
  return (
    <div class="panel scrolls">
      {operator.value && <LayerSettings />}
      <h2>Camera</h2>
      <div class="row wraps">
        {VIEWS.map((name, k) => (
          <button title={`Key ${k + 1}`} aria-pressed={view.value.name === name} onClick={() => (view.value = { name })}>{name}</button>
        ))}
      </div>
      <Switch name="follow" text="Follow the body" />
      <label class="field">
        Stereo
        <select value={now.stereo} onChange={(e) => change({ stereo: e.currentTarget.value as Stereo })}>
          <option value="off">Off</option>
          <option value="side-by-side">Side by side</option>
          <option value="anaglyph">Red and cyan glasses</option>
        </select>
      </label>
      <h2>Colour</h2>
      <div class="row">
        {Object.entries(PALETTES).map(([name, [rest, active]]) => (
          <button class="palette" aria-pressed={now.rest === rest && now.active === active} onClick={() => change({ rest, active })}>
            <span class="ramp" style={{ background: `linear-gradient(to right, ${rest}, ${active})` }} />
            {name}
          </button>
        ))}
      </div>
      <label class="field">At rest<input type="color" value={now.rest} onInput={(e) => change({ rest: e.currentTarget.value })} /></label>
      <label class="field">Active<input type="color" value={now.active} onInput={(e) => change({ active: e.currentTarget.value })} /></label>
      <label class="field">
        Full colour at {Math.round(100 * now.fullScale)}%
        <input type="range" min="0.05" max="1" step="0.05" value={now.fullScale} onInput={(e) => change({ fullScale: e.currentTarget.valueAsNumber })} />
      </label>
      <h2>Show</h2>
      {SWITCHES.map(([name, text]) => <Switch name={name} text={text} />)}
    </div>
  );
}

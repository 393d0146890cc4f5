import { effect, signal } from "@preact/signals";
import { useEffect, useMemo, useRef } from "preact/hooks";

import { control, send } from "../connection";
import { download } from "../input/files";
import { clip, frame, slowFrame } from "../state";
import { type Curve, curves, curvesAsCsv, renewCurves, toggleCurve } from "../traces";
import { Chart } from "./chart";

const WINDOWS = [1, 2, 5, 10, 30, 120];
const seconds = signal(10);

// Each curve's values are asked for once a clip. A reconnection brings the clip again.
const asked = new WeakSet<Curve>();
effect(() => {
  if (clip.value && !clip.value.posing) renewCurves();
});
effect(() => {
  for (const curve of curves.value) {
    if (!curve.values && !asked.has(curve)) send({ type: "Want", quantity: curve.quantity, name: curve.name });
    asked.add(curve);
  }
});
// Live traces are asked for again, each once its last answer is in.
const renewed = new WeakSet<Curve>();
setInterval(() => {
  for (const curve of clip.peek()?.live && !document.hidden ? curves.peek() : []) {
    if (curve.values && !renewed.has(curve)) send({ type: "Want", quantity: curve.quantity, name: curve.name });
    renewed.add(curve);
  }
}, 80);

function Key({ curve }: { curve: Curve }) {
  const [now, time] = [clip.value, slowFrame.value?.time ?? NaN];
  const latest = () => curve.values?.subarray(-25).findLast((each) => !Number.isNaN(each));
  const value = (now?.live ? latest() : now && curve.values?.[Math.round((time - now.start) * now.rate)]) ?? NaN;
  return (
    <button class="key" title={`Remove ${curve.label} ${curve.quantity}`} onClick={() => toggleCurve(curve.quantity, curve.name)}>
      <i style={{ borderTop: `3px ${curve.dashed ? "dashed" : "solid"} ${curve.colour}` }} />
      <span>{curve.label}</span>
      <b>{Number.isNaN(value) ? "–" : curve.unit ? value.toFixed(curve.unit === "m" ? 3 : 1) : value.toPrecision(3)} {curve.unit}</b>
    </button>
  );
}

export function Plot() {
  const element = useRef<HTMLDivElement>(null);
  const chart = useRef<Chart | null>(null);
  const [now, shown] = [clip.value, curves.value];
  const times = useMemo(() => Float64Array.from({ length: now?.frames ?? 0 }, (_, k) => now!.start + k / now!.rate), [now]);
  const arrived = shown.filter((curve) => curve.values?.length === times.length);
  const drawn = now?.live ? `${shown.length} ${arrived.map((curve) => `${curve.quantity} ${curve.name}`).join()}` : shown;
  useEffect(() => {
    if (!element.current) return;
    const made = (chart.current = new Chart(element.current, times, arrived, (time) => control({ time })));
    const stop = effect(() => void (now?.live || made.follow(frame.value?.time ?? times[0], seconds.value)));
    return () => {
      stop();
      made.release();
      chart.current = null;
    };
  }, [drawn, times]);
  useEffect(() => void (now?.live && chart.current?.roll(arrived, seconds.value)), [shown, times, seconds.value]);
  if (!shown.length) return null;
  return (
    <section class="plot" aria-label="Plot" data-ready={shown.every((curve) => curve.values)}>
      <div class="chart" ref={element} />
      <div class="keys">
        <div class="row">
          <select aria-label="Window" value={seconds.value} onChange={(e) => (seconds.value = Number(e.currentTarget.value))}>
            {WINDOWS.map((each) => <option value={each}>{each} s</option>)}
            <option value={Infinity}>All</option>
          </select>
          <button onClick={() => download("plot.csv", new Blob([curvesAsCsv(times)], { type: "text/csv" }))}>CSV</button>
          <button onClick={() => chart.current?.picture().toBlob((blob) => blob && download("plot.png", blob))}>PNG</button>
          <button onClick={() => (curves.value = [])}>Clear</button>
        </div>
        <div class="scrolls">{shown.map((curve) => <Key key={`${curve.quantity} ${curve.name}`} curve={curve} />)}</div>
      </div>
    </section>
  );
}

import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";

import { openFiles } from "../connection";
import { InjuryPanel } from "../injury/InjuryPanel";
import { InjuryKey } from "../injury/Key";
import { droppedFiles } from "../input/files";
import { onKey } from "../input/keys";
import { LivePanel } from "../live/LivePanel";
import { OverScene } from "../live/OverScene";
import { Guidance } from "../sequence/Guidance";
import { SequencePanel } from "../sequence/SequencePanel";
import { busy, clip, connected, notice, operator } from "../state";
import { Home } from "./Home";
import { MuscleTable } from "./MuscleTable";
import { Plot } from "./Plot";
import { Joints } from "./Joints";
import { tab, TABS } from "./tabs";
import { Timeline } from "./Timeline";
import { Viewport } from "./Viewport";
import { ViewSettings } from "./ViewSettings";

const PANELS = { Home, Live: LivePanel, Sequence: SequencePanel, Muscles: MuscleTable, Joints, Injury: InjuryPanel, View: ViewSettings };
const dragging = signal(false);

function Messages() {
  return (
    <div class="messages">
      {!connected.value && <p role="status">Waiting for the stage… This page reconnects by itself.</p>}
      {busy.value && <p role="status">{busy.value}</p>}
      {notice.value && (
        <p role="alert">
          <span>{notice.value}</span>
          <button onClick={() => (notice.value = "")}>Dismiss</button>
        </p>
      )}
    </div>
  );
}

function Side() {
  const Panel = PANELS[tab.value];
  return (
    <aside>
      <nav role="tablist">
        {TABS.map((name) => (
          <button role="tab" aria-selected={tab.value === name} onClick={() => (tab.value = name)}>
            {name}
          </button>
        ))}
      </nav>
      <Panel />
    </aside>
  );
}

function onDrag(event: DragEvent): void {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  dragging.value = operator.value && event.type === "dragover";
  if (event.type !== "drop" || !operator.value) return;
  droppedFiles(event.dataTransfer)
    .then((files) => openFiles(files, event.shiftKey))
    .catch(() => (notice.value = "The dropped folder could not be read."));
}

export function App() {
  useEffect(() => addEventListener("keydown", onKey), []);
  const timed = operator.value && (clip.value?.frames ?? 0) > 1;
  return (
    <div class={operator.value ? "page" : "page patient"} onDragOver={onDrag} onDragLeave={onDrag} onDrop={onDrag}>
      <main>
        <Viewport>
          <OverScene />
          <InjuryKey />
          <Guidance />
          <Messages />
        </Viewport>
        {timed && <Plot />}
        {timed && !clip.value?.live && <Timeline />}
      </main>
      {operator.value && <Side />}
      {dragging.value && <div class="drop">Drop to play. Hold Shift to add it as a ghost.</div>}
    </div>
  );
}

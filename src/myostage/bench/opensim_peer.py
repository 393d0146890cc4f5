"""OpenSim's own inverse kinematics, inverse dynamics and static optimisation on a trial's files.

The benchmark times these, and the tests compare answers with them. `opensim` is an optional extra.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import opensim

opensim.Logger.removeFileSink()
opensim.Logger.setLevelString("Off")


def _timed(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


@dataclass
class OpenSimTools:
    """Each method runs one tool from `start` to `end`, and returns its seconds less any writing."""

    model: Path
    markers: Path
    ik_setup: Path
    loads: Path | None
    folder: Path  # gets ik.mot, id.sto and so_StaticOptimization_activation.sto
    cutoff: float = 6.0

    def _model(self) -> Any:
        model = opensim.Model(str(self.model))
        model.initSystem()
        return model

    def _writing(self, name: str) -> float:
        table = opensim.Storage(str(self.folder / name))
        return _timed(lambda: table.printToFile(str(self.folder / "copy.sto"), "w", ""))

    def inverse_kinematics(self, start: float, end: float, accuracy: float | None = None) -> float:
        model = self._model()
        tool = opensim.InverseKinematicsTool(str(self.ik_setup), False)
        tool.setModel(model)
        tool.setMarkerDataFileName(str(self.markers))
        tool.setStartTime(start)
        tool.setEndTime(end)
        tool.setResultsDir(str(self.folder))
        tool.setOutputMotionFileName(str(self.folder / "ik.mot"))
        if accuracy is not None:
            tool.set_accuracy(accuracy)
        return _timed(tool.run) - self._writing("ik.mot")

    def _read_motion(self, tool: Any, start: float, end: float) -> None:
        tool.setCoordinatesFileName(str(self.folder / "ik.mot"))
        tool.setLowpassCutoffFrequency(self.cutoff)
        tool.setResultsDir(str(self.folder))
        if self.loads is not None:
            tool.setExternalLoadsFileName(str(self.loads))
        is_analysis = isinstance(tool, opensim.AnalyzeTool)
        (tool.setInitialTime if is_analysis else tool.setStartTime)(start)
        (tool.setFinalTime if is_analysis else tool.setEndTime)(end)

    def inverse_dynamics(self, start: float, end: float) -> float:
        model, tool = self._model(), opensim.InverseDynamicsTool()
        tool.setModel(model)
        self._read_motion(tool, start, end)
        excluded = opensim.ArrayStr()
        excluded.append("All")
        tool.setExcludedForces(excluded)
        tool.setOutputGenForceFileName("id.sto")
        return _timed(tool.run) - self._writing("id.sto")

    def static_optimisation(self, start: float, end: float) -> float:
        """With muscle physiology, and a 1 N m reserve in place of every other actuator."""
        tool = opensim.AnalyzeTool()
        tool.setName("so")
        tool.setModelFilename(str(self._with_reserves()))
        self._read_motion(tool, start, end)
        analysis = opensim.StaticOptimization()
        analysis.setStartTime(start)
        analysis.setEndTime(end)
        tool.updAnalysisSet().cloneAndAppend(analysis)
        # Only a tool read from a set-up file loads its own model and motion.
        tool.printToXML(str(self.folder / "so.xml"))
        seconds = _timed(opensim.AnalyzeTool(str(self.folder / "so.xml")).run)
        tables = (f"so_StaticOptimization_{kind}.sto" for kind in ("activation", "force"))
        return seconds - sum(self._writing(name) for name in tables)

    def _with_reserves(self) -> Path:
        model = opensim.Model(str(self.model))
        state = model.initSystem()
        free = [c.getName() for c in model.getCoordinateSet() if not c.isConstrained(state)]
        forces = model.updForceSet()
        for k in reversed(range(forces.getSize())):
            if opensim.Muscle.safeDownCast(forces.get(k)) is None:
                forces.remove(k)
        for name in free:
            reserve = opensim.CoordinateActuator(name)
            reserve.setName(f"reserve_{name}")
            reserve.setOptimalForce(1.0)
            forces.cloneAndAppend(reserve)
        model.finalizeConnections()
        model.printToXML(str(self.folder / "reserves.osim"))
        return self.folder / "reserves.osim"


def scale_tool(
    model: Path,
    static: Path,
    span: tuple[float, float],
    mass: float,
    pairs: dict[str, tuple[str, str]],
    markers: list[str],
) -> float:
    """The seconds to scale each body by a pair of markers, and then to place the markers.

    These are the scale tool's two steps, with loading the model and writing it left out.
    """
    loaded, times = opensim.Model(str(model)), opensim.ArrayDouble()
    loaded.initSystem()
    for each in span:
        times.append(each)
    scaler, placer = opensim.ModelScaler(), opensim.MarkerPlacer()
    order = opensim.ArrayStr()
    order.append("measurements")
    scaler.setScalingOrder(order)
    scaler.setPreserveMassDist(True)
    for body, pair in pairs.items():
        measurement, scale, axes = opensim.Measurement(), opensim.BodyScale(), opensim.ArrayStr()
        for axis in "XYZ":
            axes.append(axis)
        scale.setName(body)
        scale.setAxisNames(axes)
        measurement.setName(body)
        measurement.getBodyScaleSet().cloneAndAppend(scale)
        measurement.getMarkerPairSet().cloneAndAppend(opensim.MarkerPair(*pair))
        scaler.getMeasurementSet().cloneAndAppend(measurement)
    for name in markers:
        task = opensim.IKMarkerTask()
        task.setName(name)
        task.setWeight(1.0)
        placer.getIKTaskSet().cloneAndAppend(task)
    scaler.setMarkerFileName(str(static))
    placer.setStaticPoseFileName(str(static))
    for step in (scaler, placer):
        step.setApply(True)
        step.setTimeRange(times)
        step.setPrintResultFiles(False)
    start = time.perf_counter()
    if not (scaler.processModel(loaded, "", mass) and placer.processModel(loaded, "")):
        raise RuntimeError(f"OpenSim could not scale {model.name} to {static.name}.")
    return time.perf_counter() - start

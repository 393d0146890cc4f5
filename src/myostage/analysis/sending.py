"""`send`: a recording, replayed as the stream of any protocol that we can receive."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from myostage.analysis.components import WALTER_REED
from myostage.analysis.dof_names import DofNames
from myostage.analysis.effort import analysed
from myostage.analysis.from_dflow import bones_of_pose
from myostage.analysis.hbm_muscles import lines_by_muscle
from myostage.analysis.motion import Motion
from myostage.analysis.open_motion import open_motion
from myostage.analysis.retarget import figure_of
from myostage.formats.hbm import ACTION_LINES
from myostage.formats.kinds import Kind, kind_of
from myostage.formats.trial import load_trial
from myostage.model.loading import load_model
from myostage.model.model import parts_of
from myostage.signals.trial import Trial
from myostage.streams import dflow_wire, lsl_sender, msms_wire, natnet_server, qtm_server
from myostage.streams import pose_senders as senders
from myostage.streams.endpoints import endpoint
from myostage.streams.packets import Command, Packet
from myostage.streams.playback import Playback
from myostage.support.errors import MyostageError, unknown_name

_OF_MARKERS = {"qtm": qtm_server, "natnet": natnet_server, "lsl": lsl_sender}
_OF_POSES = ("msms", "dflow")


def _scheme(url: str) -> str:
    scheme = url.partition("://")[0].lower()
    if scheme not in (known := [*_OF_POSES, *_OF_MARKERS]):
        raise unknown_name("protocol", scheme, known, url)
    return scheme


def open_for(
    url: str,
    path: Path,
    *,
    forces: Path | None = None,
    loads: Path | None = None,
    emg: Path | None = None,
    model: str | None = None,
) -> Trial | Motion:
    """What the protocol carries: a trial's markers, or a motion's poses."""
    scheme = _scheme(url)
    if emg is not None and scheme != "lsl":
        raise MyostageError(f"{scheme}:// carries no EMG. Use lsl://, or leave --emg out.")
    if scheme in _OF_POSES:
        files = [each for each in (path, forces, loads) if each is not None]
        # Not a model that lies beside the data: the receiver would not know its joints.
        return open_motion(files, load_model(model))
    if model is not None:
        raise MyostageError(f"{scheme}:// carries markers, not a model. Give --model to `live`.")
    if kind_of(path) is not Kind.MARKERS:
        raise _no_markers(str(path), scheme)
    return load_trial(path, forces=forces, loads=loads, emg=emg)


def _no_markers(name: str, scheme: str) -> MyostageError:
    return MyostageError(
        f"{name} holds no markers, which {scheme}:// carries. Send it as msms:// or dflow://."
    )


def send(recording: Trial | Motion, url: str, playback: Playback | None = None) -> int:
    """Returns the number of frames sent, at the end or once `playback.stop` is set.

    All but msms:// wait for a receiver before the first frame.
    """
    scheme, playback = _scheme(url), playback or Playback()
    if scheme in _OF_POSES:
        motion = analysed(load_model(), recording) if isinstance(recording, Trial) else recording
        return (_as_msms if scheme == "msms" else _as_dflow)(motion, _rate(motion), url, playback)
    trial = recording
    if isinstance(trial, Motion):
        trial = Trial(name=trial.name, rate=_rate(trial), markers=trial.markers)
    first = next(trial.frames(), None) if trial.markers else None
    if first is None or not first.markers:
        raise _no_markers(trial.name, scheme)
    sent: int = _OF_MARKERS[scheme].send_trial(trial, url, playback)
    return sent


def _rate(motion: Motion) -> float:
    span = motion.time[-1] - motion.time[0]
    return float((len(motion.time) - 1) / span) if span else 100.0


def _as_msms(motion: Motion, rate: float, url: str, playback: Playback) -> int:
    """The original form, if the Walter Reed numbers reach every joint that moves."""
    where, parts = endpoint(url, senders.MSMS_PORT, ["form"]), parts_of(motion.model)
    names = DofNames(motion.model)
    reached = {
        c for dofs in WALTER_REED.joints.values() for d in dofs for c in names.coordinates(d)
    }
    own = [parts.names[c] for c in parts.independent]
    moved = np.abs(motion.angles - parts.values(None))[:, parts.independent] > 1e-6
    whole = reached.issuperset(own[c] for c in np.flatnonzero(moved.any(axis=0)))
    form = where.options.get("form", "binary" if whole else "json")
    if form not in ("binary", "json"):
        raise unknown_name("form", form, ["binary", "json"], url)
    joints: dict[int | str, tuple[str, ...]] = {name: (name,) for name in own}
    if form == "binary":
        joints = dict(WALTER_REED.joints.items())
    dofs = [dof for each in joints.values() for dof in each]
    values = names.read(motion.angles, dofs)
    values[:, [not names.coordinates(dof) for dof in dofs]] = 0
    ends = np.cumsum([len(each) for each in joints.values()])[:-1]
    encode = msms_wire.encode if form == "binary" else msms_wire.encode_json

    def frames() -> Iterator[bytes]:
        for row in values:
            pairs = zip(joints, np.split(row, ends), strict=True)
            yield encode(
                [Command(j, "motion", x.tolist()) for j, x in pairs if np.isfinite(x).all()]
            )

    return senders.send_datagrams(frames, rate, where, playback)


def _as_dflow(motion: Motion, rate: float, url: str, playback: Playback) -> int:
    where = endpoint(url, senders.DFLOW_PORT, ["link"])
    if (link := where.options.get("link", "open")) not in ("open", "each"):
        raise unknown_name("kind of link", link, ["open", "each"], url)
    whole = np.flatnonzero(np.isfinite(motion.angles).all(axis=1))
    if not len(whole):
        raise MyostageError(f"{motion.name} has no frame with every joint's angle.")
    # The wire cannot say that a pose is missing, so the last one stands.
    shown = whole[np.maximum(np.searchsorted(whole, np.arange(len(motion.time)), "right") - 1, 0)]
    bones = bones_of_pose(figure_of(motion.model, "D-Flow's motion"), motion.angles[shown])
    given, muscles = motion.activations, dict[str, list[str]]()
    if given is not None:
        for muscle, lines in lines_by_muscle(given.names).items():
            for line in lines:
                muscles.setdefault(line, []).append(muscle)
        muscles |= {line: [line] for line in ACTION_LINES if line in given}
    levels = {
        line: np.nan_to_num([given[name] for name in names]).mean(axis=0)
        for line, names in muscles.items()
        if given is not None
    }

    def frames() -> Iterator[bytes]:
        for k in range(len(shown)):
            activity = {line: float(values[k]) for line, values in levels.items()}
            pose = {bone: values[k] for bone, values in bones.items()}
            yield dflow_wire.encode(Packet(arrived=0.0, activations=activity, bones=pose)) + b"\n"

    return senders.serve_frames(frames, rate, url, where, playback)

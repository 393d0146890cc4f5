"""Motions for the test leg, and files that hold them."""

from dataclasses import replace

import numpy as np

from myostage.analysis.synthesis import marker_trial
from myostage.formats.storage import write_storage
from myostage.formats.trc import write_trc
from myostage.signals.series import Series
from myostage.signals.trial import LoadRecord

LEG_WEIGHT = 31.7 * 9.80665


def rms(values, axis=None):
    return np.sqrt(np.mean(np.square(values), axis=axis))


def sway(time):
    """The leg stands and sways, gently enough for a steady force to be carrying it."""

    def wave(middle, size, hertz, phase=0.0):
        return middle + size * np.sin(2 * np.pi * hertz * time + phase)

    return {
        "pelvis_tilt": wave(0, 0.05, 0.7),
        "pelvis_list": wave(0, 0.04, 0.5, 1),
        "pelvis_rotation": wave(0.2, 0.1, 0.6, 2),
        "pelvis_tx": wave(0, 0.01, 0.5),
        "pelvis_ty": wave(0.95, 0.005, 0.8),
        "pelvis_tz": wave(0, 0.01, 0.4),
        "hip_flexion": wave(0.25, 0.15, 0.9),
        "hip_adduction": wave(0.05, 0.05, 0.8, 1),
        "hip_rotation": wave(0, 0.1, 0.7, 2),
        "knee": wave(-0.5, 0.25, 0.9, 3),
        "ankle": wave(0.2, 0.1, 1.1),
    }


def leg_trial(model, seconds=3.0, rate=100.0, noise=0.0, **changes):
    time = np.arange(round(seconds * rate) + 1) / rate
    trial = marker_trial(model, "sway", time, sway(time) | changes, noise)
    fast = np.arange(round(seconds * 1000) + 1) / 1000
    force = np.column_stack([8 * np.sin(5 * fast), LEG_WEIGHT + 0 * fast, 5 * np.cos(4 * fast)])
    point = np.column_stack([0.05 + 0.03 * np.sin(3 * fast), 0 * fast, 0.04 + 0 * fast])
    torque = np.column_stack([0 * fast, np.sin(6 * fast), 0 * fast])
    return replace(
        trial, loads=[LoadRecord("plate", fast, "calcn_r", force, point, torque)], notes=[]
    )


def hide(trial, rows, names=None):
    values = trial.markers.values.copy()
    for name in trial.markers.names if names is None else names:
        values[rows, trial.markers.names.index(name)] = np.nan
    return with_positions(trial, values)


def with_positions(trial, values):
    return replace(trial, markers=Series(trial.time, trial.markers.names, values))


def document(body):
    return f'<?xml version="1.0"?>\n<OpenSimDocument Version="40000">\n{body}\n</OpenSimDocument>\n'


def loads_xml(datafile="grf.mot", body="calcn_r", force_frame="ground", point_frame="ground"):
    return document(f"""<ExternalLoads name="loads"><objects><ExternalForce name="right">
<applied_to_body>{body}</applied_to_body>
<force_expressed_in_body>{force_frame}</force_expressed_in_body>
<point_expressed_in_body>{point_frame}</point_expressed_in_body>
<force_identifier>ground_force_v</force_identifier>
<point_identifier>ground_force_p</point_identifier>
<torque_identifier>ground_torque_</torque_identifier>
</ExternalForce></objects><datafile>{datafile}</datafile></ExternalLoads>""")


def ik_xml(weights, tasks="", extra=""):
    markers = "\n".join(
        f'<IKMarkerTask name="{name}"><apply>{str(weight is not None).lower()}</apply>'
        f"<weight>{weight or 1}</weight></IKMarkerTask>"
        for name, weight in weights.items()
    )
    return document(
        f'<InverseKinematicsTool name="ik"><IKTaskSet><objects>\n{markers}{tasks}\n</objects>'
        f"</IKTaskSet>{extra}</InverseKinematicsTool>"
    )


def write_files(trial, folder):
    """markers.trc, grf.mot, loads.xml and ik_setup.xml."""
    write_trc(folder / "markers.trc", trial.markers, trial.rate)
    (load,) = trial.loads
    prefixes = ("ground_force_v", "ground_force_p", "ground_torque_")
    labels = [prefix + axis for prefix in prefixes for axis in "xyz"]
    values = np.hstack([load.force, load.point, load.torque])
    write_storage(folder / "grf.mot", "grf", load.time, labels, values)
    (folder / "loads.xml").write_text(loads_xml())
    weights = {name: 1 + k % 4 for k, name in enumerate(trial.markers.names)}
    (folder / "ik_setup.xml").write_text(ik_xml(weights))
    return folder

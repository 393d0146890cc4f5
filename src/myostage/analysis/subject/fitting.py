"""`fit_subject`: from a generic model and a person's markers to that person's model."""

import math
from dataclasses import replace

import numpy as np

from myostage.analysis.subject.calibration import Calibration
from myostage.analysis.subject.clusters import attach
from myostage.analysis.subject.holding import hold_the_unseen, resting_values
from myostage.analysis.subject.mass import check_mass, find_mass
from myostage.analysis.subject.placing import expected_markers, weight_on
from myostage.analysis.subject.rig import Rig
from myostage.analysis.subject.segments import Segments
from myostage.analysis.subject.sightings import Recording, overall_size
from myostage.model.labels import are_keypoints, recognise, usable
from myostage.model.model import Model, parts_of
from myostage.model.spec import PlacedMarker, SubjectSpec
from myostage.model.subject import Subject, generic_of, size_of
from myostage.signals.trial import Trial
from myostage.support.errors import MyostageError, listed

_FEWEST_LANDMARKS = 4
_MARKER_NOISE, _KEYPOINT_NOISE = 0.01, 0.02  # m
_LANDMARK_ASTRAY, _ANY_ASTRAY = 0.07, 0.15  # m from the generic model that suggest a swap
_ODD_PLACE = 6.0  # spreads
_RARELY = 0.25  # of the frames; an unknown marker seen less is a stray reflection
_SLID = 0.03  # m
_ON_THE_MOVE = 0.1  # m of wander in motion that rules out a segment chosen while standing


def fit_subject(
    model: Model, trial: Trial, *, static: Trial | None = None, mass: float | None = None
) -> Subject:
    """Scale a generic model to the person in `trial`, and put their markers on it.

    Sizes and marker places come from `static`, a trial of standing, or else from `trial`, which
    may itself be one. The mass is `mass` in kilograms, or else the files', or else what the force
    plates felt. Joints that `trial`'s markers cannot measure are held in a neutral pose.
    """
    generic = generic_of(model)
    segments = Segments(parts_of(generic))
    check_mass(mass)
    motion = Recording(trial, segments.parts)
    source = motion if static is None else Recording(static, segments.parts)
    meanings = {**source.trial.meanings, **trial.meanings}
    expected = expected_markers(segments, source.labels, meanings)
    if sum(each.is_placed for each in expected.values()) < _FEWEST_LANDMARKS:
        raise MyostageError(
            f"No markers match, or too few to fit a subject: {source.trial.name} has "
            f"{listed(source.labels) or 'none'}, of which {listed(expected) or 'none'} mean "
            f"anything here; {generic.name} has {listed(generic.marker_names) or 'none'}. Say what "
            "they are in a mapping file (--markers), or use the model that has them (--model)."
        )
    weights = {label: each.weight for label, each in expected.items()}
    calibration = Calibration(segments, expected, overall_size(segments, expected, source))
    landmarks = {label: 1.0 for label, each in expected.items() if each.is_placed}
    source.unswap(calibration.rig, landmarks, _LANDMARK_ASTRAY)
    source.unswap(calibration.rig, dict.fromkeys(weights, 1.0), _ANY_ASTRAY)
    calibration.fit(source.sightings(calibration.rig, weights))
    stations = calibration.rig.parts.spec.markers
    markers = {
        label: PlacedMarker.at(at, weights[label], expected[label].meaning)
        for label, at in stations.items()
    }
    notes = _attach_the_rest(calibration, markers, source, motion)
    rig = calibration.rig
    rig.place({label: marker.station for label, marker in markers.items()})
    present = {label: m.weight for label, m in markers.items() if motion.has(label)}
    if len(present) < 3:
        raise MyostageError(
            f"{trial.name} has {listed(motion.labels)}, and {source.trial.name} has "
            f"{listed(source.labels)}. Give the static trial of the same marker set."
        )
    if source is not motion:
        notes += _settle_arms(rig, markers, motion)
    noise = _KEYPOINT_NOISE if are_keypoints(motion.labels) else _MARKER_NOISE
    holding = hold_the_unseen(rig, np.array([present.get(n, 0.0) for n in markers]), noise)
    kilograms, mass_from = find_mass(mass, rig, present, list(dict.fromkeys([source, motion])))
    fit = replace(
        unchanged(generic, kilograms, mass_from),
        fitted_to=source.trial.name,
        segments={
            n: math.prod(f) ** (1 / 3)
            for n, f in zip(segments.names, calibration.factors.tolist(), strict=True)
        },
        scales=segments.by_body(calibration.factors),
        markers=markers,
        defaults=resting_values(rig, holding, lambda: motion.some_poses(rig, present, [])[0]),
        **holding._asdict(),
    )
    fit.notes = [*_describe(fit, calibration, source, static is not None), *source.notes, *notes]
    return Subject(generic, fit)


def unchanged(generic: Model, mass: float, mass_from: str) -> SubjectSpec:
    """A subject that differs from the model only in mass."""
    spec = parts_of(generic).spec
    source = None if spec.source is None else str(spec.source.resolve())
    return SubjectSpec(spec.name, source, size_of(spec), float(mass), mass_from)


def _attach_the_rest(
    calibration: Calibration, markers: dict[str, PlacedMarker], source: Recording, motion: Recording
) -> list[str]:
    """Add the markers that are unknown, or that the static trial lacks, and say where they went."""
    rig, segments = calibration.rig, calibration.segments
    weights = {label: marker.weight for label, marker in markers.items()}
    known = expected_markers(segments, motion.labels, motion.trial.meanings)
    rest = [n for n in usable(motion.labels) if n.casefold() not in map(str.casefold, markers)]
    # A landmark that is not among those known lies on a limb that the model lacks.
    landmarks = recognise(motion.labels, motion.trial.meanings)
    rest = [
        n for n in rest if n in known or (n not in landmarks and motion.share_seen(n) > _RARELY)
    ]
    if not rest:
        return []
    given = {label: known[label].station.body for label in rest if label in known}
    q, paths = motion.some_poses(rig, weights, rest)
    found = attach(rig, q, paths, given) if len(q) else {}
    if source is not motion:
        # Motion tells a marker's segment best, and standing its place there.
        moving = {label: each.station.body for label, each in found.items()}
        standing = attach(rig, *source.some_poses(rig, weights, rest), moving)
        guesses = {label: each.station.body for label, each in standing.items()}
        checked = attach(rig, q, paths, guesses) if len(q) else {}
        found |= {
            n: at
            for n, at in standing.items()
            if n not in checked or checked[n].wander < _ON_THE_MOVE
        }
    for label, (segment, station, _) in found.items():
        meaning = known[label].meaning if label in known else f"moves with the {segment}"
        markers[label] = PlacedMarker.at(station, weight_on(segment), meaning)
    guessed = [f"{label} to {each.segment}" for label, each in found.items() if label not in known]
    note = f"Attached unknown markers to the segments that they go with: {listed(guessed, 40)}."
    return [f"{note} Set them with --markers."] if guessed else []


def _settle_arms(rig: Rig, markers: dict[str, PlacedMarker], motion: Recording) -> list[str]:
    """Skin slides several centimetres over a shoulder between raised arms and hanging ones."""
    segments = rig.segments
    girdles = {segments.carrier(f"girdle_{side}") for side in "rl"} - {segments.carrier("trunk")}
    bodies = {
        label: marker.body
        for label, marker in markers.items()
        if marker.body in girdles
        or segments.of_body[marker.body].startswith(("arm", "fore", "hand"))
    }
    weights = {label: marker.weight for label, marker in markers.items()}
    q, paths = motion.some_poses(rig, weights, list(bodies))
    found = attach(rig, q, paths, bodies) if len(q) and bodies else {}
    moved = [math.dist(each.station.position, markers[n].position) for n, each in found.items()]
    if max(moved, default=0) < _SLID:
        return []
    for label, each in found.items():
        markers[label] = PlacedMarker.at(each.station, weights[label], markers[label].meaning)
    return [
        f"Markers on the shoulders and arms lie up to {100 * max(moved):.0f} cm from where they "
        f"did in standing, so they were placed from {motion.trial.name}."
    ]


def _describe(
    fit: SubjectSpec, calibration: Calibration, source: Recording, is_static: bool
) -> list[str]:
    how = "standing in" if source.is_still else "the motion in"
    factors = fit.segments.values()
    notes = [
        f"Fitted the model to {how} {fit.fitted_to}: its segments are scaled by {min(factors):.2f} "
        f"to {max(factors):.2f}, and it has {fit.mass_kg:.1f} kg from {fit.mass_from}. "
        f"{len(calibration.expected)} markers were recognised by name; subject.json says as what, "
        "and --markers overrules it."
    ]
    if not (is_static or source.is_still):
        notes.append("A trial of standing (--static) would place the markers more surely.")
    if fit.unmeasured_muscles:
        notes.append(
            f"{len(fit.unmeasured_muscles)} muscles are not measured, since no marker sees their "
            f"segments, and have no values: {listed(fit.unmeasured_muscles, 4)}."
        )
    segments = calibration.segments
    if "trunk" in segments.names and all(
        segments.of_body[m.body] != "trunk" for m in fit.markers.values()
    ):
        notes.append(
            "No marker sees the trunk, so it rides stiffly on the pelvis. That raises the "
            "residuals, and makes estimated ground forces less sure."
        )
    distances = np.linalg.norm(calibration.offsets, axis=1)
    odd = [
        f"{label} ({each.meaning}) by {100 * distance:.0f} cm"
        for (label, each), surprise, distance in zip(
            calibration.expected.items(), calibration.surprise, distances, strict=True
        )
        if surprise > _ODD_PLACE
    ]
    if odd:
        notes.append(
            f"Some markers are far from where their names put them: {listed(odd)}. If a name was "
            "misread, angles are offset; set it with --markers."
        )
    return notes

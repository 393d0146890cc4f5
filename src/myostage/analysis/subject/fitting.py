"""`fit_subject`: from a generic model and a person's markers to that person's model."""

import math
from dataclasses import replace

import numpy as np

from myostage.analysis.subject.calibration import ASTRAY, Calibration
from myostage.analysis.subject.clusters import attach, posed_segments
from myostage.analysis.subject.doubts import moved_since, refuse_mirror_image, unplaced_knees
from myostage.analysis.subject.holding import (
    describe_unseen,
    hold_the_unseen,
    resting_values,
    weights_in,
)
from myostage.analysis.subject.mass import check_mass, find_mass
from myostage.analysis.subject.placing import Expected, expected_markers, weight_on
from myostage.analysis.subject.rig import Rig
from myostage.analysis.subject.segments import Segments
from myostage.analysis.subject.sightings import Recording, overall_size
from myostage.model.labels import recognise, usable
from myostage.model.model import Model, parts_of
from myostage.model.spec import PlacedMarker, SubjectSpec
from myostage.model.subject import Subject, generic_of, size_of
from myostage.signals.trial import Trial
from myostage.support.errors import MyostageError, listed

_FEWEST_LANDMARKS = 4
_LANDMARK_ASTRAY, _ANY_ASTRAY = 0.07, 0.15  # m from the generic model that suggest a swap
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
    for recording in dict.fromkeys([source, motion]):
        refuse_mirror_image(recording)
    calibration = _calibrate(segments, expected, source)
    stations = calibration.rig.parts.spec.markers
    markers = {
        label: PlacedMarker.at(at, expected[label].weight, expected[label].meaning)
        for label, at in stations.items()
    }
    notes = _attach_the_rest(calibration, markers, source, motion)
    rig = calibration.rig
    rig.place({label: marker.station for label, marker in markers.items()})
    present = weights_in(motion, markers)
    if len(present) < 3:
        raise MyostageError(
            f"{trial.name} has {listed(motion.labels)}, and {source.trial.name} has "
            f"{listed(source.labels)}. Give the static trial of the same marker set."
        )
    if source is not motion:
        notes += [*moved_since(source, motion), *_settle_arms(rig, markers, motion)]
    notes += unplaced_knees(markers, segments.of_body)
    holding = hold_the_unseen(rig, present, motion)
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
        defaults=resting_values(rig, holding, present, motion),
        **holding._asdict(),
    )
    fit.notes = [*_describe(fit, calibration, source, static is not None), *source.notes, *notes]
    fit.notes += describe_unseen(rig, holding, present)
    return Subject(generic, fit)


def unchanged(generic: Model, mass: float, mass_from: str) -> SubjectSpec:
    """A subject that differs from the model only in mass."""
    spec = parts_of(generic).spec
    source = None if spec.source is None else str(spec.source.resolve())
    return SubjectSpec(spec.name, source, size_of(spec), float(mass), mass_from)


def _calibrate(segments: Segments, expected: dict[str, Expected], source: Recording) -> Calibration:
    """Fit sizes and marker places, with any swapped labels put right."""
    size = overall_size(segments, expected, source)
    weights = {label: each.weight for label, each in expected.items()}
    landmarks = {label: 1.0 for label, each in expected.items() if each.is_placed}
    calibration = Calibration(segments, expected, size)
    source.unswap(calibration.rig, landmarks, _LANDMARK_ASTRAY)
    source.unswap(calibration.rig, dict.fromkeys(weights, 1.0), _ANY_ASTRAY)
    calibration.fit(source.sightings(calibration.rig, weights))
    # A wand may be anywhere, so its swap with a landmark shows only once places are known.
    if pairs := calibration.in_each_others_place():
        for pair in pairs:
            source.exchange(*pair)
        calibration = Calibration(segments, expected, size)
        calibration.fit(source.sightings(calibration.rig, weights))
    return calibration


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
    followed = posed_segments(rig, motion)
    found = attach(rig, q, paths, given, followed)
    if source is not motion:
        # Motion tells a marker's segment best, and standing its place there.
        stood = source.some_poses(rig, weights, rest)
        standing = attach(rig, *stood, given, posed_segments(rig, source))
        # But it says nothing of a segment whose known markers were taken off after standing.
        unfollowed = {label for label, at in standing.items() if at.segment not in followed}
        moving = {n: at.station.body for n, at in found.items() if n not in unfollowed}
        standing |= attach(rig, *stood, moving)
        guesses = {n: at.station.body for n, at in standing.items() if n not in unfollowed}
        checked = attach(rig, q, {label: paths[label] for label in guesses}, guesses)
        ruled_out = {label for label, each in checked.items() if each.wander >= _ON_THE_MOVE}
        found |= {label: each for label, each in standing.items() if label not in ruled_out}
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
    found = attach(rig, q, paths, bodies)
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
    distances = np.linalg.norm(calibration.offsets, axis=1)
    odd = [
        f"{label} ({each.meaning}) by {100 * distance:.0f} cm"
        for (label, each), surprise, distance in zip(
            calibration.expected.items(), calibration.surprise, distances, strict=True
        )
        if surprise > ASTRAY
    ]
    if odd:
        notes.append(
            f"Some markers are far from where their names put them: {listed(odd)}. If a name was "
            "misread, angles are offset; set it with --markers."
        )
    return notes

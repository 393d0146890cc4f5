"""A walking figure written as BVH in many ways, and measures of how a model follows a BVH file."""

import bvhio
import numpy as np
from scipy.spatial.transform import Rotation

from myostage.analysis.anatomy import body_frames
from myostage.model.model import parts_of

FRAMES = 30
# Name, parent, and offset in metres to the figure's left, up and forwards.
JOINTS = [
    ("Hips", None, (0, 0, 0)),
    ("Spine", "Hips", (0, 0.12, 0)),
    ("Chest", "Spine", (0, 0.2, 0)),
    ("Neck", "Chest", (0, 0.2, 0)),
    ("Head", "Neck", (0, 0.1, 0)),
]
for side, x in (("Left", 1), ("Right", -1)):
    JOINTS += [
        (f"{side}Shoulder", "Chest", (0.03 * x, 0.14, 0)),
        (f"{side}Arm", f"{side}Shoulder", (0.15 * x, 0, 0)),
        (f"{side}ForeArm", f"{side}Arm", (0, -0.3, 0)),
        (f"{side}Hand", f"{side}ForeArm", (0, -0.26, 0)),
        (f"{side}UpLeg", "Hips", (0.09 * x, -0.06, 0)),
        (f"{side}Leg", f"{side}UpLeg", (0, -0.45, 0)),
        (f"{side}Foot", f"{side}Leg", (0, -0.43, 0)),
        (f"{side}Toe", f"{side}Foot", (0, -0.06, 0.14)),
    ]
OFFSETS = {name: np.array(offset, float) for name, _, offset in JOINTS}
PARENTS = {name: parent for name, parent, _ in JOINTS}
BONES = {
    (f"{side}{start}", f"{side}{end}"): (f"{upper}_{side[0].lower()}", f"{lower}_{side[0].lower()}")
    for side in ("Right", "Left")
    for start, end, upper, lower in (
        ("UpLeg", "Leg", "femur", "tibia"),
        ("Leg", "Foot", "tibia", "talus"),
        ("Arm", "ForeArm", "humerus", "ulna"),
        ("ForeArm", "Hand", "ulna", "lunate"),
    )
}
PHASE = np.linspace(0, 1, FRAMES)
KNEE, ELBOW = 70 * PHASE, 20 + 70 * PHASE  # the right knee's and the left elbow's flexion, degrees


def _turn(axis, degrees):
    return Rotation.from_euler(axis, np.reshape(degrees + 0 * PHASE, (-1, 1)), degrees=True)


def _rest_frames(rest):
    """How each joint's frame is turned, as the rest pose holds the bone below it."""
    frames = dict.fromkeys(OFFSETS, Rotation.identity())
    if rest == "bones":  # every joint in a frame of its own, so that the rest pose is a tangle
        return {name: Rotation.random(rng=k) for k, name in enumerate(OFFSETS)}
    for side, x in (("Left", 1), ("Right", -1)):
        raised = Rotation.from_euler("z", x * {"T": 90, "A": 45, "I": 0}[rest], degrees=True)
        frames |= {side + part: raised for part in ("Arm", "ForeArm", "Hand")}
    return frames


def write_figure(path, order="ZXY", unit=100.0, up="Y", rest="T", named=True, pitch=0.0):
    """It starts standing, then lifts its right knee, bends its left elbow and goes 0.5 m ahead."""
    local = dict.fromkeys(OFFSETS, _turn("x", 0)) | {
        "Hips": _turn("x", pitch) * _turn("y", 20 * PHASE),
        "RightUpLeg": _turn("x", -50 * PHASE),
        "RightLeg": _turn("x", KNEE),
        "LeftArm": _turn("z", 10 + 30 * PHASE),
        "LeftForeArm": _turn("x", -ELBOW),
        "RightArm": _turn("x", -60 * PHASE) * _turn("z", -10),
        "RightForeArm": _turn("x", -30),
    }
    world = Rotation.from_euler("x", 90 if up == "Z" else 0, degrees=True)
    frames = {name: world * frame for name, frame in _rest_frames(rest).items()} | {None: world}
    height = 0.15 if pitch else 1.0
    columns = [unit * world.apply(np.outer(PHASE, [0, 0, 0.5]) + np.array([0, height, 0]))]
    lines = ["HIERARCHY"]

    def add(name):
        parent = PARENTS[name]
        turn = frames[parent] * local[name] * frames[name].inv()
        columns.append(turn.as_euler(order, degrees=True, suppress_warnings=True))
        label = name if named else f"joint{len(columns)}"
        channels = "3" if parent else "6 Xposition Yposition Zposition"
        lines.extend(
            [f"{'JOINT' if parent else 'ROOT'} {label}", "{", offset(parent, OFFSETS[name])]
        )
        lines.append(f"CHANNELS {channels} " + " ".join(f"{axis}rotation" for axis in order))
        below = [child for child in PARENTS if PARENTS[child] == name]
        for child in below:
            add(child)
        if not below:
            lines.extend(["End Site", "{", offset(name, 0.3 * OFFSETS[name]), "}"])
        lines.append("}")

    def offset(parent, metres):
        return "OFFSET " + " ".join(f"{x:.6f}" for x in unit * frames[parent].apply(metres))

    add("Hips")
    lines += ["MOTION", f"Frames: {FRAMES}", "Frame Time: 0.033333"]
    lines += [" ".join(f"{x:.6f}" for x in row) for row in np.hstack(columns)]
    path.write_text("\n".join(lines) + "\n")
    return path


def positions_by_bvhio(path, frames):
    """Each joint's positions (frames, 3), as an independent library finds them."""
    root, found = bvhio.readAsHierarchy(str(path)), {}
    for frame in frames:
        root.loadPose(frame)
        for joint, _, _ in root.layout():
            found.setdefault(joint.Name.rpartition(":")[2], []).append(list(joint.PositionWorld))
    return {name: np.array(each) for name, each in found.items()}


def origins(motion, bodies):
    """(bodies, frames, 3)"""
    return body_frames(parts_of(motion.model), motion.angles, bodies)[0].swapaxes(0, 1)


def direction_errors(motion, path, step=1):
    """Degrees (bones, frames) from the limbs of a file that is Y-up and rests facing Z."""
    joints = positions_by_bvhio(path, range(0, len(motion.time), step))
    known, errors = [body.name for body in parts_of(motion.model).spec.bodies], []
    for (start, end), bodies in BONES.items():
        bodies = [name if name in known else name.replace("lunate", "hand") for name in bodies]
        if set(bodies) <= set(known):
            theirs = (joints[end] - joints[start])[:, ::-1] * [1, 1, -1]
            ours = np.diff(origins(motion, bodies), axis=0)[0, ::step]
            across = np.linalg.norm(np.cross(theirs, ours), axis=1)
            errors.append(np.degrees(np.arctan2(across, (theirs * ours).sum(axis=1))))
    return np.array(errors)

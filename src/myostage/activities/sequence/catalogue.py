"""The built-in movements, for the right side. Angles are in degrees.

Each names only the joints that it needs, so they add up: wrist flexion after elbow flexion is done
with the elbow bent. Most start from the body's default pose, in which every angle is zero.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Degrees = Mapping[str, float]


class View(NamedTuple):
    """How a movement is pictured."""

    bearing: float  # degrees round from the front, towards the right side
    height: float  # degrees above level
    pointer: str  # the body whose tip the arrow follows
    setting: Degrees | None = None  # joints that the movement leaves alone
    prop: Literal["", "can", "ball", "bead", "key", "handle", "seat"] = ""
    prop_at: int = -1  # the frame that places it
    including: str = ""  # a body to keep in the picture, though it does not move


class Recipe(NamedTuple):
    title: str
    region: str
    start: Degrees  # zero where only `end` names a joint
    end: Degrees
    view: View
    seconds: float = 2.0
    path: Literal["joints", "from anywhere", "straight", "rise"] = "joints"


def _shoulder(flexion: float = 0, abduction: float = 0) -> Degrees:
    return {"Sh_FE": flexion, "Sh_ABAD": abduction}


def _arm(flexion: float, abduction: float, rotation: float, elbow: float) -> Degrees:
    return {**_shoulder(flexion, abduction), "Sh_IER": rotation, "Elbow_FE": elbow}


def _hand(thumb: tuple[float, ...], *fingers: tuple[float, ...], spread: float = 0) -> Degrees:
    """The thumb's abduction and three flexions, then each finger's three. The last repeats."""
    pose = dict(zip(("thumb_abd", "thumb_flex", "PP1_flex", "DP1_flex"), thumb, strict=True))
    for k, outwards in enumerate((1, 0.2, -0.5, -1)):
        bends = fingers[min(k, len(fingers) - 1)]
        pose[f"MCP{k + 2}_lateral"] = spread * outwards
        for joint, bend in zip(("MCP", "PIP", "DIP"), bends, strict=True):
            pose[f"{joint}{k + 2}_flex"] = bend
    return pose


_STRAIGHT, _CURLED = (0, 0, 0), (85, 90, 60)
_OPEN = _hand((0, 0, 0, 0), _STRAIGHT)
_FIST = _hand((25, 0, 40, 55), _CURLED)

_BENT = {"Elbow_FE": 90}
_PALM_DOWN = {**_BENT, "Forearm_PS": 85}
_READY, _OUT, _UP = _arm(0, 0, 0, 90), _arm(72, 0, 0, 18), _arm(125, 5, 10, 22)
_ASIDE = _arm(20, 62, -55, 22)
_MOUTH = {**_arm(39, 9, 42, 128), "Forearm_PS": -47, "Wrist_FE": 32}
_FINGER, _TOES = "distph3_r", "toes_r"
_SIDE, _FRONT = (View(bearing, 5, _FINGER, including="head") for bearing in (90, 0))
_ELBOW = View(90, 5, _FINGER, including="humerus_r")
_ABOVE = View(8, 35, _FINGER, _BENT)
_END_ON = View(38, 28, "distal_thumb_r", {**_BENT, "thumb_flex": -35, "DP1_flex": -15})
_WRIST = View(90, 8, _FINGER, _PALM_DOWN)
_THUMB_UP = View(90, 5, _FINGER, _BENT)
_LEG = View(90, 5, _TOES)
_HIP = _LEG._replace(including="pelvis")
_SEATED = {"hip_flex": 82, "knee_flex": 102, "ankle_flex": 20}

# From the thumb's side, with the forearm level and the palm down.
_GRIP = View(-78, 20, "distph2_r", {"Sh_FE": 80, "Elbow_FE": 10, "Forearm_PS": 85, "Wrist_FE": -20})
# From the palm's side, with the hand raised.
_PALM = View(-20, 5, _FINGER, {"Sh_FE": 70, "Elbow_FE": 90, "Forearm_PS": 88, "Wrist_FE": -20})


def _grasp(title: str, end: Degrees, view: View) -> Recipe:
    return Recipe(title, "Hand", {}, end, view)


RECIPES = [
    Recipe("Shoulder flexion", "Shoulder", {}, _shoulder(90), _SIDE),
    Recipe("Shoulder extension", "Shoulder", {}, _shoulder(-45), _SIDE),
    Recipe("Shoulder abduction", "Shoulder", {}, _shoulder(0, 90), _FRONT),
    Recipe("Shoulder adduction", "Shoulder", _shoulder(0, 90), _shoulder(), _FRONT),
    Recipe("Arm overhead", "Shoulder", {}, _shoulder(160), _SIDE, 3.0),
    Recipe("Arm down", "Shoulder", _shoulder(90), _arm(0, 0, 0, 0), _SIDE, path="from anywhere"),
    Recipe("Shoulder internal rotation", "Shoulder", {}, {"Sh_IER": 50}, _ABOVE),
    Recipe("Shoulder external rotation", "Shoulder", {}, {"Sh_IER": -55}, _ABOVE),
    Recipe("Elbow flexion", "Elbow", {}, _BENT, _ELBOW),
    Recipe("Elbow extension", "Elbow", _BENT, {"Elbow_FE": 0}, _ELBOW),
    Recipe("Forearm pronation", "Forearm", {}, {"Forearm_PS": 80}, _END_ON),
    Recipe("Forearm supination", "Forearm", {}, {"Forearm_PS": -80}, _END_ON),
    Recipe(
        "Forearm to neutral",
        "Forearm",
        {"Forearm_PS": 80},
        {"Forearm_PS": 0},
        _END_ON,
        2.0,
        "from anywhere",
    ),
    Recipe("Wrist flexion", "Wrist", {}, {"Wrist_FE": 60}, _WRIST),
    Recipe("Wrist extension", "Wrist", {}, {"Wrist_FE": -55}, _WRIST),
    Recipe("Wrist radial deviation", "Wrist", {}, {"Wrist_RUD": 20}, _THUMB_UP),
    Recipe("Wrist ulnar deviation", "Wrist", {"Wrist_RUD": 20}, {"Wrist_RUD": -10}, _THUMB_UP),
    Recipe(
        "Wrist to neutral",
        "Wrist",
        {"Wrist_FE": 60},
        {"Wrist_FE": 0, "Wrist_RUD": 0},
        _WRIST,
        2.0,
        "from anywhere",
    ),
    _grasp("Hand close", _FIST, _GRIP),
    Recipe("Hand open", "Hand", _FIST, _OPEN, _GRIP),
    _grasp("Cylindrical grasp", _hand((26, 4, 22, 36), (35, 45, 28)), _GRIP._replace(prop="can")),
    _grasp(
        "Spherical grasp",
        _hand((36, -4, 22, 38), (22, 38, 25), spread=14),
        _GRIP._replace(prop="ball"),
    ),
    _grasp(
        "Tip pinch", _hand((15, 8, 24, 38), (48, 52, 30), (12, 15, 8)), _GRIP._replace(prop="bead")
    ),
    _grasp(
        "Tripod grasp",
        _hand((14, 22, 9, 6), (48, 35, 15), (52, 38, 15), _CURLED),
        _GRIP._replace(prop="bead"),
    ),
    _grasp(
        "Lateral grasp",
        _hand((-17, 1, 14, 23), (50, 70, 40), (65, 80, 45)),
        _GRIP._replace(prop="key"),
    ),
    _grasp("Hook grasp", _hand((0, -10, 0, 0), (5, 85, 60)), _GRIP._replace(prop="handle")),
    _grasp("Point", _hand((25, 0, 40, 55), _STRAIGHT, _CURLED), _GRIP._replace(pointer=_FINGER)),
    _grasp(
        "Thumb opposition",
        _hand((44, 11, 21, 63), (8, 5, 0), (8, 5, 0), (20, 15, 5), (65, 40, 20)),
        _PALM._replace(pointer="distal_thumb_r"),
    ),
    _grasp(
        "Finger spread",
        _hand((0, -30, -10, -10), _STRAIGHT, spread=15),
        _PALM._replace(pointer="distph5_r"),
    ),
    Recipe(
        "Hand release",
        "Hand",
        _hand((26, 4, 22, 36), (35, 45, 28)),
        _OPEN,
        _GRIP._replace(prop="can", prop_at=0),
        2.0,
        "from anywhere",
    ),
    Recipe("Reach forward", "Reaching", _READY, _OUT, _SIDE, path="straight"),
    Recipe("Reach return", "Reaching", _OUT, _READY, _SIDE, path="straight"),
    Recipe("Reach up", "Reaching", _READY, _UP, _SIDE, path="straight"),
    Recipe(
        "Reach sideways",
        "Reaching",
        _READY,
        _ASIDE,
        _FRONT._replace(bearing=15, height=15),
        path="straight",
    ),
    Recipe("Hand to mouth", "Reaching", _READY, _MOUTH, _SIDE._replace(bearing=75)),
    Recipe(
        "Hip flexion",
        "Leg",
        {},
        {"hip_flex": 70, "knee_flex": 75},
        _HIP,
    ),
    Recipe("Hip abduction", "Leg", {}, {"hip_add": -30}, _HIP._replace(bearing=0)),
    Recipe("Knee flexion", "Leg", {}, {"knee_flex": 90}, _LEG),
    Recipe("Knee extension", "Leg", {"knee_flex": 90}, {"knee_flex": 0}, _LEG),
    Recipe("Ankle dorsiflexion", "Leg", {}, {"ankle_flex": 20}, _LEG),
    Recipe("Ankle plantarflexion", "Leg", {}, {"ankle_flex": -35}, _LEG),
    Recipe(
        "Leg down",
        "Leg",
        {"hip_flex": 70, "knee_flex": 75},
        {"hip_flex": 0, "hip_add": 0, "knee_flex": 0, "ankle_flex": 0},
        _LEG,
        path="from anywhere",
    ),
    Recipe(
        "Stand to sit", "Whole body", {}, _SEATED, View(90, 5, "sacrum", prop="seat"), 3.0, "rise"
    ),
    Recipe(
        "Sit to stand",
        "Whole body",
        _SEATED,
        {},
        View(90, 5, "sacrum", None, "seat", 0),
        3.0,
        "rise",
    ),
]

# What else therapists and other libraries call them.
ALIASES = {
    "pronation": "Forearm pronation",
    "wrist pronation": "Forearm pronation",
    "supination": "Forearm supination",
    "wrist supination": "Forearm supination",
    "radial deviation": "Wrist radial deviation",
    "ulnar deviation": "Wrist ulnar deviation",
    "close hand": "Hand close",
    "hand closing": "Hand close",
    "fist": "Hand close",
    "open hand": "Hand open",
    "hand opening": "Hand open",
    "power grasp": "Cylindrical grasp",
    "pinch": "Tip pinch",
    "key pinch": "Lateral grasp",
    "lateral pinch": "Lateral grasp",
    "reach": "Reach forward",
}

"""Our own filler volumes: a plain figure drawn round the built-in body as it stands.

Lengths are millimetres in the world, for the right side. Each point moves with an *anchor*, a
joint that other models have too, which is how the figure is fitted to them.
"""

from typing import NamedTuple

MASS = 84.3  # kg
LEG = 806.0  # from hip to ankle


class Anchor(NamedTuple):
    origin: tuple[float, float, float]
    parent: str | None  # what it rides on in a model without it; None leaves its fillers out


# Named as the segments of `analysis.anatomy`, or else as bodies. These have no side.
MIDLINE = {
    "pelvis": Anchor((-56, 866, 0), None),  # between the hips
    "trunk": Anchor((-100, 1419, 0), None),  # between the shoulders
    "lumbar4": Anchor((-89, 1048, 0), "pelvis"),
    "lumbar2": Anchor((-95, 1116, 0), "trunk"),
    "head": Anchor((-109, 1546, 0), "trunk"),
}
# Each digit's bodies, then its joints and its tip, each with a radius.
DIGITS = {
    ("firstmc", "proximal_thumb", "distal_thumb"): [
        (-54, 852, 193, 17), (-32, 821, 179, 12.5), (-18, 795, 169, 10.3), (-10, 778, 163, 8.6)],
    ("2proxph", "midph2", "distph2"): [
        (-53, 794, 214, 11.3), (-45, 753, 221, 9.4), (-42, 728, 222, 8.2), (-41, 712, 222, 7.2)],
    ("3proxph", "midph3", "distph3"): [
        (-70, 795, 214, 11.3), (-69, 751, 220, 9.4), (-67, 721, 222, 8.2), (-67, 705, 222, 7.2)],
    ("4proxph", "midph4", "distph4"): [
        (-85, 796, 208, 10.6), (-88, 756, 210, 9.0), (-91, 731, 210, 7.9), (-91, 714, 211, 7.0)],
    ("5proxph", "midph5", "distph5"): [
        (-95, 804, 199, 10.4), (-100, 769, 196, 8.3), (-103, 748, 194, 7.4), (-104, 733, 193, 6.6)],
}  # fmt: skip
PAIRED = {
    "thigh": Anchor((-56, 866, 77), None),
    "shank": Anchor((-56, 462, 76), "thigh"),
    "ankle": Anchor((-66, 62, 76), "shank"),
    "foot": Anchor((-114, 20, 84), "ankle"),
    "toes": Anchor((65, 18, 85), "foot"),
    "scapula": Anchor((-90, 1453, 161), "trunk"),
    "arm": Anchor((-100, 1419, 170), None),
    "elbow": Anchor((-93, 1129, 158), "arm"),
    "forearm": Anchor((-93, 1117, 178), "elbow"),
    "wrist": Anchor((-75, 875, 203), "forearm"),
} | {
    name: Anchor(joints[k][:3], names[k - 1] if k else "wrist")
    for names, joints in DIGITS.items()
    for k, name in enumerate(names)
}


class Loft(NamedTuple):
    """Rounded sections along an axis, with a dome at each end.

    A row is an anchor, a place on the axis, the section's two ends (back and front, or for a loft
    along X bottom and top), its middle in Z and its half width. The skin from a row up to the next
    follows the row's anchor.
    """

    rows: list[tuple[str, float, float, float, float, float]]
    domes: tuple[float, float]
    blend: float  # how wide a fillet joins it to what came before
    squareness: float = 2.0
    axis: int = 1


class Rod(NamedTuple):
    """A cone between two balls (x, y, z, radius), which may be stretched along the axes."""

    anchor: str
    start: tuple[float, float, float, float]
    end: tuple[float, float, float, float]
    blend: float  # negative for a hollow
    stretch: tuple[float, float, float] = (1, 1, 1)


def _ball(
    anchor: str, at: tuple[float, float, float], radii: tuple[float, ...], blend: float
) -> Rod:
    least = min(radii)
    x, y, z = (each / least for each in radii)
    return Rod(anchor, (*at, least), (*at, least), blend, (x, y, z))


TRUNK = Loft(
    [
        ("pelvis", 865, -160, 18, 0, 135),
        ("pelvis", 925, -182, 34, 0, 163),
        ("lumbar4", 1010, -177, 46, 0, 160),
        ("lumbar2", 1085, -170, 50, 0, 151),
        ("trunk", 1160, -189, 49, 0, 153),
        ("trunk", 1250, -220, 44, 0, 162),
        ("trunk", 1325, -229, 30, 0, 167),
        ("trunk", 1385, -220, -2, 0, 165),
        ("trunk", 1420, -207, -28, 0, 155),
    ],
    (75, 58), 1, 2.45,
)  # fmt: skip
HEAD = Loft(
    [
        ("head", 1507, -92, -20, 0, 27),
        ("head", 1522, -135, -14, 0, 49),
        ("head", 1547, -168, -11, 0, 64),
        ("head", 1577, -191, -12, 0, 73),
        ("head", 1607, -201, -14, 0, 77),
        ("head", 1640, -203, -13, 0, 79),
    ],
    (13, 72), 14, 2.2,
)  # fmt: skip
LEG_LOFT = Loft(
    [
        ("ankle", 60, -118, -28, 77, 35),
        ("shank", 85, -116, -31, 77, 35),
        ("shank", 140, -119, -33, 78, 36),
        ("shank", 250, -139, -21, 80, 52),
        ("shank", 340, -151, -11, 80, 62),
        ("shank", 420, -128, 3, 78, 57),
        ("thigh", 455, -119, 15, 79, 58),
        ("thigh", 500, -118, 27, 81, 62),
        ("thigh", 580, -126, 38, 86, 73),
        ("thigh", 700, -145, 42, 91, 85),
        ("thigh", 800, -157, 37, 92, 89),
        ("thigh", 870, -155, 26, 88, 86),
    ],
    (30, 90), 22,
)  # fmt: skip
FOOT = Loft(
    [
        ("foot", -105, 0, 72, 78, 33),
        ("foot", -50, 0, 96, 80, 39),
        ("foot", 0, 0, 76, 85, 45),
        ("toes", 62, 0, 50, 91, 54),
        ("toes", 108, 1, 38, 89, 50),
    ],
    (32, 47), 16, 2.6, 0,
)  # fmt: skip
ARM = Loft(
    [
        ("wrist", 806, -108, -43, 206, 16),
        ("wrist", 845, -109, -42, 202, 20),
        ("forearm", 878, -104, -45, 200, 21),
        ("forearm", 920, -109, -45, 194, 25),
        ("elbow", 1000, -124, -43, 182, 37),
        ("elbow", 1075, -137, -42, 171, 46),
        ("arm", 1132, -139, -49, 166, 44),
        ("arm", 1180, -145, -47, 167, 44),
        ("arm", 1260, -156, -42, 171, 48),
        ("arm", 1345, -159, -41, 176, 53),
        ("arm", 1405, -159, -41, 174, 54),
    ],
    (20, 60), 20, 2.1,
)  # fmt: skip

MIDDLE: list[Loft | Rod] = [
    TRUNK,
    Rod("trunk", (-124, 1440, 0, 61), (-116, 1495, 0, 53), 22),  # the neck
    Rod("head", (-114, 1505, 0, 52), (-112, 1560, 0, 54), 4),
    HEAD,
    Rod("head", (-19, 1607, 0, 5), (-4, 1575, 0, 8), 9),  # the nose
    _ball("head", (-13, 1571, 0), (10, 7, 16), 5),
    _ball("head", (-19, 1543, 0), (10, 9, 21), 8),  # the lips
    _ball("head", (-30, 1512, 0), (16, 15, 21), 10),  # the chin
]
SIDE: list[Loft | Rod] = [
    _ball("head", (-6, 1606, 33), (15, 9, 18), -12),  # the eye's hollow
    Rod("head", (-113, 1599, 79, 6), (-106, 1579, 74, 4.5), 4, (2.3, 2.6, 1)),  # the ear
    _ball("head", (-109, 1594, 86), (7, 11, 5), -3),
    Rod("trunk", (-138, 1470, 30, 32), (-122, 1440, 110, 34), 24),  # the trapezius
    _ball("scapula", (-112, 1420, 140), (66, 54, 52), 16),
    _ball("pelvis", (-122, 888, 70), (78, 95, 82), 22),  # the buttock
    LEG_LOFT,
    FOOT,
    ARM,
    *(
        Rod(name, joints[k], joints[k + 1], (9 if name == "firstmc" else 4) if k == 0 else 0.5)
        for names, joints in DIGITS.items()
        for k, name in enumerate(names)
    ),
]

# The fat under each anchor's skin, as a share of the thickness asked for. Digits have a wrist's.
FAT = {
    "pelvis": 1.3, "lumbar4": 1.6, "lumbar2": 1.5, "trunk": 0.9, "scapula": 0.7, "head": 0.2,
    "thigh": 1.0, "shank": 0.55, "ankle": 0.3, "foot": 0.25, "toes": 0.2,
    "arm": 0.7, "elbow": 0.45, "forearm": 0.3, "wrist": 0.12,
}  # fmt: skip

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
    "arm": Anchor((-100, 1419, 170), "trunk"),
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
        ("pelvis", 925, -182, 28, 0, 160),
        ("lumbar4", 1010, -178, 36, 0, 155),
        ("lumbar2", 1085, -172, 36, 0, 143),
        ("trunk", 1160, -189, 36, 0, 147),
        ("trunk", 1250, -219, 35, 0, 158),
        ("trunk", 1325, -227, 24, 0, 163),
        ("trunk", 1385, -218, -4, 0, 160),
        ("trunk", 1420, -205, -30, 0, 148),
    ],
    (75, 52), 1, 2.35,
)  # fmt: skip
HEAD = Loft(
    [
        ("head", 1505, -72, -23, 0, 19),
        ("head", 1511, -96, -18, 0, 30),
        ("head", 1521, -120, -15, 0, 42),
        ("head", 1535, -145, -14, 0, 53),
        ("head", 1552, -168, -12, 0, 62),
        ("head", 1578, -190, -12, 0, 71),
        ("head", 1605, -200, -14, 0, 76),
        ("head", 1630, -202, -13, 0, 78),
    ],
    (6, 79), 10, 2.15,
)  # fmt: skip
LEG_LOFT = Loft(
    [
        ("ankle", 60, -118, -28, 77, 35),
        ("shank", 85, -116, -31, 77, 35),
        ("shank", 140, -119, -29, 79, 38),
        ("shank", 250, -139, -16, 81, 52),
        ("shank", 340, -151, -11, 80, 62),
        ("shank", 420, -130, 5, 80, 59),
        ("thigh", 455, -122, 19, 82, 63),
        ("thigh", 500, -120, 31, 84, 67),
        ("thigh", 580, -126, 43, 90, 78),
        ("thigh", 700, -143, 45, 93, 86),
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
        ("elbow", 1000, -125, -40, 181, 39),
        ("elbow", 1075, -137, -39, 171, 48),
        ("arm", 1132, -140, -43, 166, 47),
        ("arm", 1180, -146, -43, 167, 46),
        ("arm", 1260, -156, -42, 171, 48),
        ("arm", 1345, -159, -41, 176, 53),
        ("arm", 1392, -157, -42, 171, 52),
    ],
    (20, 56), 14, 2.1,
)  # fmt: skip

MIDDLE: list[Loft | Rod] = [
    TRUNK,
    Rod("trunk", (-126, 1440, 0, 56), (-119, 1495, 0, 50), 18),  # the neck
    Rod("head", (-118, 1508, 0, 49), (-116, 1560, 0, 52), 2),
    HEAD,
    Rod("head", (-95, 1516, 0, 26), (-52, 1521, 0, 19), 9, (1, 1, 1.35)),  # under the jaw
    Rod("head", (-20, 1606, 0, 5), (-6, 1576, 0, 7.5), 8),  # the nose
    _ball("head", (-13, 1571, 0), (10, 7, 16), 5),
    _ball("head", (-20, 1545, 0), (10, 9, 20), 6),  # the lips
]
SIDE: list[Loft | Rod] = [
    _ball("head", (-6, 1606, 33), (15, 9, 18), -12),  # the eye's hollow
    Rod("head", (-111, 1600, 79, 7), (-105, 1581, 74, 4.6), 2.5, (1.6, 1.9, 1)),  # the ear
    _ball("head", (-107, 1596, 86), (7, 11, 6), -3),
    Rod("trunk", (-136, 1474, 28, 32), (-116, 1447, 105, 38), 16),  # the trapezius
    Rod("scapula", (-114, 1430, 115, 50), (-104, 1418, 150, 52), 8, (1.15, 1, 1)),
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

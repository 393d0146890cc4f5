"""The built-in body's anatomical markers.

Positions are in millimetres from the midpoint of the anterior iliac spines (forward, up, right),
with the body standing in its default pose. They were read off the bone meshes, and set out from
the bone to where a 14 mm marker would sit on the skin. Names follow Plug-in Gait where it has one.
"""

from typing import TypeAlias

Landmark: TypeAlias = tuple[str, tuple[int, int, int]]

_MIDLINE: dict[str, Landmark] = {
    "C7": ("torso", (-190, 525, 0)),  # seventh cervical spinous process
    "T10": ("torso", (-208, 300, 0)),
    "CLAV": ("torso", (-48, 475, 0)),  # jugular notch
    "STRN": ("torso", (18, 310, 0)),  # xiphoid process
    "SACR": ("pelvis", (-172, 25, 0)),  # midway between the posterior iliac spines
}
# The right side. Each gets the prefix R, and a mirror image with the prefix L.
_PAIRED: dict[str, Landmark] = {
    "FHD": ("head", (-40, 690, 62)),  # temple
    "BHD": ("head", (-175, 690, 58)),  # back of the head
    "SHO": ("scapula_r", (-100, 532, 160)),  # acromion
    "UPA": ("humerus_r", (-100, 310, 215)),  # side of the upper arm
    "ELB": ("humerus_r", (-97, 187, 210)),  # lateral epicondyle
    "MEL": ("humerus_r", (-100, 187, 113)),  # medial epicondyle
    "FRM": ("radius_r", (-75, 30, 228)),  # back of the forearm
    "WRA": ("radius_r", (-36, -62, 204)),  # radial styloid
    "WRB": ("ulna_r", (-108, -56, 208)),  # ulnar styloid
    "FIN": ("secondmc_r", (-53, -146, 231)),  # head of the second metacarpal
    "HM5": ("fifthmc_r", (-99, -138, 218)),  # head of the fifth metacarpal
    "ASI": ("pelvis", (15, 5, 122)),  # anterior superior iliac spine
    "PSI": ("pelvis", (-168, 25, 45)),  # posterior superior iliac spine
    "TRO": ("femur_r", (-70, -95, 165)),  # greater trochanter
    "THI": ("femur_r", (-45, -330, 155)),  # side of the thigh
    "KNE": ("femur_r", (-56, -480, 130)),  # lateral epicondyle
    "KNM": ("femur_r", (-56, -483, 24)),  # medial epicondyle
    "TTU": ("tibia_r", (-14, -552, 80)),  # tibial tuberosity
    "TIB": ("tibia_r", (-66, -720, 130)),  # side of the shank
    "ANK": ("tibia_r", (-73, -878, 120)),  # lateral malleolus
    "MED": ("tibia_r", (-58, -868, 33)),  # medial malleolus
    "HEE": ("calcn_r", (-140, -905, 78)),  # back of the heel
    "TOE": ("calcn_r", (58, -898, 82)),  # head of the second metatarsal
    "MT1": ("calcn_r", (55, -910, 35)),
    "MT5": ("calcn_r", (25, -915, 142)),
}


def landmarks() -> dict[str, Landmark]:
    """Every marker's body and position."""
    table = dict(_MIDLINE)
    for name, (body, (forward, up, right)) in _PAIRED.items():
        table[f"R{name}"] = body, (forward, up, right)
        other = f"{body[:-2]}_l" if body.endswith("_r") else body
        table[f"L{name}"] = other, (forward, up, -right)
    return table

"""What MSMS's names for degrees of freedom mean, in the terms of the published models.

In a name such as FE or ABAD the first direction is positive. One that names an axis turns by the
right-hand rule, with X forward, Y up and Z right.
"""

from typing import NamedTuple


class Meaning(NamedTuple):
    coordinates: tuple[str, ...]  # the first that a model has is used; none if it has no equal
    sign: float = 1.0
    side: str | None = None  # where the name has a side that it does not spell out


SHOULDER = ("arm_flex", "arm_add", "arm_rot")
POLAR_SHOULDER = ("elv_angle", "shoulder_elv", "shoulder_rot")
# These drive several vertebrae each, and turn the trunk by more than their own value.
SPINE = ("flex_extension", "lat_bending", "axial_rotation")

_FLEXION = Meaning(("arm_flex", "shoulder_elev"))
_ABDUCTION, _ROTATION = Meaning(("arm_add",), -1), Meaning(("arm_rot",))
_ELBOW, _FOREARM = Meaning(("elbow_flexion", "elbow_flex")), Meaning(("pro_sup",))
_WRIST, _DEVIATION = Meaning(("flexion", "wrist_flex")), Meaning(("deviation", "wrist_dev"))
_GIRDLE = Meaning(())  # the built-in body's follows its arm

_PAPER = {
    "Sh_ABAD": _ABDUCTION,
    "Sh_IER": _ROTATION,
    "Sh_FE": _FLEXION,
    "Elbow_FE": _ELBOW,
    "Forearm_PS": _FOREARM,
    "Wrist_FE": _WRIST,
    "Wrist_RUD": _DEVIATION,
}
_WALTER_REED_LEFT = {
    "SternoClavicular_DE": _GIRDLE,
    "SternoClavicular_PR": _GIRDLE,
    "Gleno_Humeral_ABAD": _ABDUCTION,
    "Gleno_Humeral_FE": _FLEXION,
    "Gleno_Humeral_IER": _ROTATION,
    "Humero_Ulnar_FE": _ELBOW,
    "Radio_Ulnar_PS": _FOREARM,
}
_WALTER_REED = {
    **{f"translation_{axis}": Meaning((f"pelvis_t{axis}",)) for axis in "xyz"},
    "rotation_x": Meaning(("pelvis_list",)),
    "rotation_y": Meaning(("pelvis_rotation",)),
    "rotation_z": Meaning(("pelvis_tilt",)),
    "LegTorso-Rx": Meaning(("lumbar_bending", "lat_bending")),
    "LegTorso-Ry": Meaning(("lumbar_rotation", "axial_rotation")),
    "LegTorso-Rz": Meaning(("lumbar_extension", "flex_extension")),
    "Neck_x": Meaning(("neck_bending",)),
    "Neck_y": Meaning(("neck_rotation",)),
    "Neck_z": Meaning(("neck_flexion",), -1),
    "Nexk_z": Meaning(("neck_flexion",), -1),  # as that model spells it
    "TorsoStump_DE": _GIRDLE,
    "TorsoStump_PR": _GIRDLE,
    "shoulder_rx": Meaning(("arm_add",)),
    "shoulder_ry": _ROTATION,
    "shoulder_rz": _FLEXION,
    "elbow_flex": _ELBOW,
    "elbow_rot": _FOREARM,
    "wrist_flex": _WRIST,
    "wrist_dev": _DEVIATION,
    "thumb_abd": Meaning(("cmc_abduction",)),
    # The built-in thumb's "flexion" is positive towards extension.
    "thumb_flex": Meaning(("cmc_flexion",), -1),
    "PP1_flex": Meaning(("mp_flexion",), -1),
    "DP1_flex": Meaning(("ip_flexion",), -1),
    **{
        theirs.format(k): Meaning((ours.format(k),))
        for k in "2345"
        for theirs, ours in {
            "MCP{}_lateral": "mcp{}_abduction",
            "MCP{}_flex": "mcp{}_flexion",
            "PIP{}_flex": "pm{}_flexion",
            "DIP{}_flex": "md{}_flexion",
        }.items()
    },
    "hip_add": Meaning(("hip_adduction",)),
    "hip_flex": Meaning(("hip_flexion",)),
    "hip_rot": Meaning(("hip_rotation",)),
    "knee_flex": Meaning(("knee_angle",)),
    "ankle_flex": Meaning(("ankle_angle",)),
    "ankle_ps": Meaning(("subtalar_angle",), -1),
}

# By name without its side.
MEANINGS = {
    **_PAPER,
    **{name: meaning._replace(side="l") for name, meaning in _WALTER_REED_LEFT.items()},
    **_WALTER_REED,
}

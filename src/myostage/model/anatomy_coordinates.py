"""The coordinates' names in the published models, in lower case without side or separators."""

import re

_FINGERS = {"2": "Index", "3": "Middle", "4": "Ring", "5": "Little"}
_ROOT = {
    "tilt": "tilt",
    "list": "list",
    "rotation": "rotation",
    "tx": "position, forward",
    "ty": "position, up",
    "tz": "position, right",
}
_SPINE = {
    "flexext": "flexion-extension",
    "latbending": "side bending",
    "axialrotation": "rotation",
}

# By region: the names, and their label. "Flexion-extension" and "angle" promise no direction:
# gait2392's knee bends to negative angles and Rajagopal's to positive, under one name.
_LABELS = {
    "pelvis": {f"pelvis{name}": f"Pelvis {label}" for name, label in _ROOT.items()},
    "trunk": {
        **{f"torso{name}": f"Trunk {label}" for name, label in _ROOT.items()},
        **{f"groundthoraxt{axis}": f"Thorax {_ROOT['t' + axis]}" for axis in "xyz"},
        **{f"groundthoraxrot{axis}": f"Thorax rotation about {axis.upper()}" for axis in "xyz"},
        **{f"absr{k}": f"Abdomen rotation {k}" for k in "123"},
        **{f"abst{k}": f"Abdomen shift {k}" for k in "12"},
        "flexextension lumbar": "Lumbar flexion-extension",
        "lumbarextension": "Lumbar extension",
        "latbending lumbarbending": "Lumbar side bending",
        "axialrotation lumbarrotation": "Lumbar rotation",
    },
    "neck": {
        "neckflexion": "Neck flexion-extension",
        "neckbending": "Neck side bending",
        "neckrotation": "Neck rotation",
    },
    "leg": {
        "hipflexion": "Hip flexion",
        "hipadduction": "Hip adduction",
        "hiprotation": "Hip rotation",
        "kneeangle": "Knee angle",
        "kneeflexion": "Knee flexion",
        "kneeadduction": "Knee adduction",
        "kneerotation": "Knee rotation",
        "kneeanglebeta": "Patella angle",
        "ankleangle": "Ankle dorsiflexion",
        "subtalarangle": "Subtalar angle",
        "mtpangle": "Toe angle",
    },
    "arm": {
        "clavprot": "Clavicle protraction",
        "clavelev": "Clavicle elevation",
        "scapulaabduction": "Scapula abduction",
        "scapulaelevation": "Scapula elevation",
        "scapulaupwardrot": "Scapula upward rotation",
        "scapulawinging": "Scapula winging",
        "elvangle planeelv": "Shoulder plane of elevation",
        "shoulderelv shoulderelev": "Shoulder elevation",
        "shoulderrot axialrot armrot": "Shoulder rotation",
        "armflex": "Shoulder flexion",
        "armadd": "Shoulder adduction",
        "elbowflexion elbowflex": "Elbow flexion",
        "prosup": "Forearm pronation",
        "flexion wristflex": "Wrist flexion",
        "deviation wristdev": "Wrist deviation",
        "rotaxisauxprfemr3": "Proximal carpal row flexion",
        "auxprfemauxprrudcoord": "Proximal carpal row deviation",
        "auxprrudauxdrfemr3": "Distal carpal row flexion",
        "auxdrfemauxdrrudr1": "Distal carpal row deviation",
    },
    "hand": {
        # The built-in thumb's "flexion" is positive towards extension.
        "cmcflexion thumbflex": "Thumb CMC flexion-extension",
        "cmcabduction thumbabd": "Thumb CMC abduction",
        "mpflexion": "Thumb MCP flexion-extension",
        "ipflexion": "Thumb IP flexion-extension",
        "pipflex": "Finger PIP flexion",
        "dipflex": "Finger DIP flexion",
        **{
            names.format(k=k): f"{finger} finger {label}"
            for k, finger in _FINGERS.items()
            for names, label in {
                "mcp{k}flexion mcp{k}flex": "MCP flexion",
                "mcp{k}abduction mcp{k}lateral": "MCP abduction-adduction",
                "pm{k}flexion": "PIP flexion",
                "md{k}flexion": "DIP flexion",
            }.items()
        },
    },
}
_KNOWN = {
    name: (label, region)
    for region, labels in _LABELS.items()
    for names, label in labels.items()
    for name in names.split()
}


def describe_coordinate(key: str) -> tuple[str, str] | None:
    """The label and the region, both without a side."""
    if found := re.fullmatch(rf"([ctl]\d+)([ctls]\d+)({'|'.join(_SPINE)})", key):
        return f"{found[1].upper()}-{found[2].upper()} {_SPINE[found[3]]}", "trunk"
    return _KNOWN.get(key)

"""Anatomical landmarks: where each lies on the built-in body, and what labs call it.

Positions are in millimetres from the midpoint of the anterior iliac spines (forward, up, right),
with the body standing in its default pose. They were read off the bone meshes, and set out from
the bone to where a 14 mm marker would sit on the skin. Names follow Plug-in Gait where it has one.

An alias is a pattern for a label in lower case, without its side and its punctuation.
"""

from typing import NamedTuple, TypeAlias

Triple: TypeAlias = tuple[int, int, int]


class Landmark(NamedTuple):
    meaning: str
    segment: str
    position: Triple
    spread: Triple  # how far from there, in each direction, labs usually put it
    aliases: str
    body: str | None = None  # for one of the built-in body's own markers, the body that has it


_BONY, _ROUGH, _ANYWHERE = (11, 11, 10), (20, 20, 20), (70, 120, 70)
_ON_FOOT, _ON_BACK, _ON_HEAD = (15, 20, 10), (20, 50, 8), (30, 35, 20)
_ = Landmark

# fmt: off
_MIDLINE = {
    "C7": _("seventh cervical vertebra", "trunk", (-190, 525, 0), (20, 20, 8), "c7|cv7", "torso"),
    "T2": _("second thoracic vertebra", "trunk", (-203, 480, 0), _ON_BACK, "tv?[1-4]"),
    "T8": _("eighth thoracic vertebra", "trunk", (-215, 350, 0), _ON_BACK, "tv?[5-8]|mai"),
    "T10": _("tenth thoracic vertebra", "trunk", (-208, 300, 0), _ON_BACK, "tv?(9|1[0-2])", "torso"),
    "CLAV": _("jugular notch", "trunk", (-48, 475, 0), (20, 20, 8), "clav|sjn|snj|jn|ij", "torso"),
    "STRN": _("xiphoid process", "trunk", (18, 310, 0), (25, 50, 8), "sxs|xi[pf]h?|xyph|xiphoid|px|strn", "torso"),
    "CHEST": _("on the breastbone", "trunk", (-10, 400, 0), (30, 80, 10), "sternum|stern|chest"),
    "BACK": _("on the back", "trunk", (-210, 380, 0), _ANYWHERE, "bbac|rbak|r?offset"),
    "NAVEL": _("navel", "pelvis", (40, 100, 0), _ANYWHERE, "nave|navel"),
    "SACR": _("sacrum", "pelvis", (-172, 25, 0), (12, 20, 8), "v?sac(r|rum|ral)?|s[12]|midpsis?", "pelvis"),
    "TOP": _("top of the head", "head", (-105, 760, 0), _ON_HEAD, "t(op)?head|headtop|vertex"),
    "FRONT": _("forehead", "head", (-5, 700, 0), _ON_HEAD, "f(ront|ore)?head|headfront|sgl"),
    "REAR": _("back of the head", "head", (-205, 680, 0), _ON_HEAD, "(rear|back)head|head(back|rear)"),
}
# The right side. Each gets the prefix R, and a mirror image with the prefix L.
_PAIRED = {
    "FHD": _("temple", "head", (-40, 690, 62), _ON_HEAD, "fhd|hdf|temple|headfront", "head"),
    "BHD": _("back of the head", "head", (-175, 690, 58), _ON_HEAD, "bhd|hdb|headback", "head"),
    "HEAD": _("side of the head", "head", (-100, 680, 80), _ON_HEAD, "head"),
    "SHO": _("acromion", "girdle", (-100, 532, 160), (15, 15, 20), "sho|should(er)?|sae|saj|ac|acr|acromi(on|um)", "scapula_r"),
    "SAA": _("acromial angle", "girdle", (-135, 515, 170), _ROUGH, "saa"),
    "SRS": _("root of the scapular spine", "girdle", (-200, 470, 75), (25, 25, 25), "srs"),
    "SIA": _("inferior angle of the scapula", "girdle", (-205, 365, 90), (25, 35, 25), "sia|scap|scapula"),
    "CLV": _("on the collarbone", "trunk", (-50, 480, 60), (25, 25, 50), "clav|clavicle"),
    "SJC": _("shoulder centre", "arm", (-100, 474, 170), _ROUGH, "sjc"),
    "UPA": _("on the upper arm", "arm", (-100, 310, 215), _ANYWHERE, r"upa\w?|ua\d|upperarm\w*|biceps?|delt|wand3", "humerus_r"),
    "ELB": _("lateral epicondyle of the humerus", "arm", (-97, 187, 210), (12, 12, 12), "elb|(l|lat)?elbow(lat)?|latelb|hle|lee|lel", "humerus_r"),
    "MEL": _("medial epicondyle of the humerus", "arm", (-100, 187, 113), (12, 12, 12), "mel|m(ed)?elb(ow)?|elbowmed|hme|mee", "humerus_r"),
    "EJC": _("elbow centre", "arm", (-95, 184, 160), _ROUGH, "ejc"),
    "UOA": _("olecranon", "elbow", (-125, 185, 155), _ROUGH, "uoa|olecranon"),
    "FRM": _("on the forearm", "forearm", (-75, 30, 228), _ANYWHERE, r"frm|fra|forearm\w*|fasuperior|wand4", "radius_r"),
    "WRA": _("radial styloid", "forearm", (-36, -62, 204), (15, 12, 15), "wra|rsp|mw|faradius|lwrist", "radius_r"),
    "WRB": _("ulnar styloid", "forearm", (-108, -56, 208), (15, 12, 15), "wrb|uhe|usp|lw|faulna|mwrist", "ulna_r"),
    "WRI": _("back of the wrist", "forearm", (-72, -58, 225), (25, 15, 20), "wri|wrist"),
    # Labs disagree on which side of a wrist is the medial one.
    "WRM": _("one side of the wrist", "forearm", (-75, -60, 203), (45, 12, 45), "wristmed"),
    "WRL": _("one side of the wrist", "forearm", (-75, -60, 203), (45, 12, 45), "wristlat"),
    "WJC": _("wrist centre", "forearm", (-75, -70, 203), _ROUGH, "wjc"),
    "FIN": _("head of the second metacarpal", "hand", (-53, -146, 231), _ROUGH, "fin|hm2|hand", "secondmc_r"),
    "HM5": _("head of the fifth metacarpal", "hand", (-99, -138, 218), _ROUGH, "hm5", "fifthmc_r"),
    "ASI": _("anterior superior iliac spine", "pelvis", (15, 5, 122), _BONY, "asis?|ias|fwt", "pelvis"),
    "PSI": _("posterior superior iliac spine", "pelvis", (-168, 25, 45), (12, 15, 15), "psis?|ips|bwt", "pelvis"),
    "CRE": _("iliac crest", "pelvis", (-70, 65, 150), (40, 25, 25), "ict|ic|iliac(crest)?|crest|ilcr"),
    "HJC": _("hip centre", "pelvis", (-56, -79, 77), (12, 12, 12), "hjc"),
    "TRO": _("greater trochanter", "thigh", (-70, -95, 165), (25, 25, 25), "g?troc?h?|trochanter|ftc|gtr?|hip", "femur_r"),
    "THI": _("on the thigh", "thigh", (-45, -330, 155), _ANYWHERE, r"l?thi\w*|th[a-z\d]|th[ap][pd]|bar1|wand1", "femur_r"),
    "KNE": _("lateral epicondyle of the femur", "thigh", (-62, -483, 130), _BONY, "kne|knee1?|kne?e?l(at)?|l(at)?knee?|fle|lek|lfc|fcl|le|lepi?|lcon", "femur_r"),
    "KNM": _("medial epicondyle of the femur", "thigh", (-52, -480, 24), _BONY, "kne?e?m(ed)?|m(ed)?kne?e?|fme|mek|mfc|fcm|me|mepi?|mcon", "femur_r"),
    "KJC": _("knee centre", "thigh", (-54, -483, 76), (12, 12, 12), "kjc"),
    "FIB": _("head of the fibula", "shank", (-75, -545, 130), (15, 20, 15), "fax|hf|fib|knee2"),
    "TTU": _("tibial tuberosity", "shank", (-14, -552, 80), (12, 20, 15), "ttu|ttc|tt|tub", "tibia_r"),
    "TIB": _("on the shank", "shank", (-66, -720, 130), _ANYWHERE, r"tib\w*|tb[a-z\d]|ti[ap][pd]|sh\d|shank\w*|shin\w*|l?sha|shn|sk\d|ati|bar2|wand2", "tibia_r"),
    "ANK": _("lateral malleolus", "shank", (-71, -872, 122), _BONY, "ank(le)?(l|lat)?|l(at)?ank(le)?|fal|lml?|l(at)?mall?|mall?|mallat", "tibia_r"),
    "MED": _("medial malleolus", "shank", (-54, -868, 36), _BONY, "med|ank(le)?m(ed)?|m(ed)?ank(le)?|tam|mm[al]?|m(ed)?mall?|malm(ed)?", "tibia_r"),
    "AJC": _("ankle centre", "shank", (-66, -883, 76), (12, 12, 12), "ajc"),
    "HEE": _("back of the heel", "foot", (-140, -905, 78), _ON_FOOT, "heel?|fcc|calc?|p?ca|calcaneus", "calcn_r"),
    "MID": _("on the midfoot", "foot", (-20, -890, 90), (50, 30, 50), r"midfoot\w*|foot\d|nav"),
    "TOE": _("forefoot", "foot", (58, -898, 82), (35, 20, 15), "toe", "calcn_r"),
    "MT2": _("head of the second metatarsal", "foot", (58, -898, 82), _ON_FOOT, "mth?2|fm2|smh?|2(nd)?(meta?|mth?)|d2mt?"),
    "MT1": _("head of the first metatarsal", "foot", (55, -910, 35), _ON_FOOT, "mth?1|fm1|fmh?|1(st)?(meta?|mth?)|d1mt?|toemed", "calcn_r"),
    "MT5": _("head of the fifth metatarsal", "foot", (25, -915, 142), (20, 20, 10), "mth?5|fm5|vmh?|5(th)?(meta?|mth?)|d5mt?|meta?|toelat", "calcn_r"),
    "TIP": _("tip of the toes", "foot", (120, -915, 75), (20, 20, 20), "toetip|hlx|hallux"),
}
# What pose estimators report. The same labels mean points on the skin in a marker set.
_KEYPOINT, _VAGUE = (20, 20, 20), (30, 30, 30)
_MIDLINE_KEYPOINTS = {
    "MIDHIP": _("between the hips", "pelvis", (-56, -79, 0), _VAGUE, "(mid|c)?hip|pelvis|spinebase"),
    "NECK": _("base of the neck", "trunk", (-100, 510, 0), (25, 50, 10), "neck|spineshoulder"),
    "NOSE": _("nose", "head", (10, 635, 0), _VAGUE, "nose"),
    "CROWN": _("head keypoint", "head", (-80, 740, 0), (50, 60, 10), "head|headtop"),
}
_PAIRED_KEYPOINTS = {
    "EYE": _("eye", "head", (-15, 665, 32), _VAGUE, "eye"),
    "EAR": _("ear", "head", (-105, 645, 75), _VAGUE, "ear"),
    "SHOULDER": _("shoulder keypoint", "girdle", (-100, 470, 175), _KEYPOINT, "shoulder"),
    "ELBOW": _("elbow keypoint", "arm", (-95, 184, 160), _KEYPOINT, "elbow"),
    "WRIST": _("wrist keypoint", "forearm", (-75, -65, 203), _KEYPOINT, "wrist"),
    "INDEX": _("index knuckle", "hand", (-53, -150, 215), _VAGUE, "index"),
    "PINKY": _("little finger's knuckle", "hand", (-99, -140, 205), _VAGUE, "pinky"),
    "HIP": _("hip keypoint", "pelvis", (-56, -79, 95), (20, 20, 30), "hip"),
    "KNEE": _("knee keypoint", "thigh", (-56, -475, 76), _KEYPOINT, "knee"),
    "ANKLE": _("ankle keypoint", "shank", (-66, -865, 76), (15, 25, 15), "ankle"),
    "HEEL": _("heel keypoint", "foot", (-115, -920, 78), _KEYPOINT, "heel"),
    "BIGTOE": _("big toe", "foot", (105, -925, 65), _KEYPOINT, "bigtoe|footindex|foot|toe"),
    "SMALLTOE": _("little toe", "foot", (70, -925, 125), _KEYPOINT, "smalltoe"),
}
# fmt: on


def _both_sides(midline: dict[str, Landmark], paired: dict[str, Landmark]) -> dict[str, Landmark]:
    table = dict(midline)
    for name, right in paired.items():
        forward, up, out = right.position
        for side, word, sign in (("r", "right", 1), ("l", "left", -1)):
            limb = right.segment not in ("pelvis", "trunk", "head")
            table[f"{side.upper()}{name}"] = right._replace(
                meaning=f"{right.meaning}, {word}",
                segment=f"{right.segment}_{side}" if limb else right.segment,
                position=(forward, up, sign * out),
                aliases=f"{side} (?:{right.aliases})",
                body=right.body and right.body.replace("_r", f"_{side}"),
            )
    return table


MARKERS = _both_sides(_MIDLINE, _PAIRED)
KEYPOINTS = _both_sides(_MIDLINE_KEYPOINTS, _PAIRED_KEYPOINTS)
LANDMARKS = MARKERS | KEYPOINTS
SEGMENTS = sorted({landmark.segment for landmark in LANDMARKS.values()})


def is_placed(landmark: Landmark) -> bool:
    """Whether its name tells where on its segment it is."""
    return landmark.spread[0] < 50

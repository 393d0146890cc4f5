"""The names in D-Flow's Human Body Model, in the order in which D-Flow writes and sends them.

The orders are those of Geers (2014), appendices B and D.
"""


def _lines(muscles: str) -> list[str]:
    """A muscle written Name*3 has the lines Name1, Name2 and Name3."""
    lines = []
    for name, _, count in (muscle.partition("*") for muscle in muscles.split()):
        lines += [f"{name}{k + 1}" for k in range(int(count))] if count else [name]
    return lines


_LEG = _lines(
    """GluteusMedius*3 GluteusMinimus*3 Semimembranosus Semitendinosus BicepsFemorisLH Sartorius
    AdductorLongus AdductorBrevis AdductorMagnus*3 TensorFasciaLata Pectineus Gracilis
    GluteusMaximus*3 Iliacus Psoas QuadratusFemoris Gemelli Piriformis RectusFemoris BicepsFemorisSH
    VastusMedialis VastusIntermedius VastusLateralis MedialGastroc LateralGastroc Soleus
    TibialisPosterior FlexDigLongus FlexHalLongus TibialisAnterior PeroneusBrevis PeroneusLongus
    PeroneusTertius ExtensorDigLongus ExtensorHalLongus"""
)
_ARM = _lines(
    """DeltoidScapular*11 DeltoidClavicular*4 CoracoBrachialis*3 Infraspinatus*6 TeresMinor*3
    TeresMajor*4 Supraspinatus*4 Subscapularis*11 BicepsBrachiiLH BicepsBrachiiSH*2 TricepsLH*4
    LatissimusDorsi*6 PectoralisMajorTH*6 PectoralisMajorCH*2 TricepsMedH*5 Brachialis*7
    Brachioradialis*3 PronatorTeres*2 Supinator*5 PronatorQuadratus*3 TricepsLatH*5 Anconeus*5"""
)
_TRUNK = _lines("ErectorSpinae ObliqueExternal ObliqueInternal QuadratusLumborum RectusAbdominis")

ACTION_LINES = (
    *(f"{side}_{line}" for limb in (_LEG, _ARM) for side in "RL" for line in limb),
    *(f"{side}_{line}" for line in _TRUNK for side in "LR"),
)

# Each bone's parent.
BONE_PARENTS: dict[str, str | None] = {
    "pelvis": None,
    "rfemur": "pelvis",
    "rtibia": "rfemur",
    "rfoot": "rtibia",
    "rtoes": "rfoot",
    "lfemur": "pelvis",
    "ltibia": "lfemur",
    "lfoot": "ltibia",
    "ltoes": "lfoot",
    "thorax": "pelvis",
    "spine": "thorax",
    "hbm_spine_null": "spine",
    "neck": "hbm_spine_null",
    "head": "neck",
    "rclavicle": "hbm_spine_null",
    "rhumerus": "rclavicle",
    "rradius": "rhumerus",
    "rhand": "rradius",
    "lclavicle": "hbm_spine_null",
    "lhumerus": "lclavicle",
    "lradius": "lhumerus",
    "lhand": "lradius",
}
BONES = tuple(BONE_PARENTS)

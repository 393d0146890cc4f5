"""Which of HBM's action lines colour which of a model's muscles."""

import re
from collections.abc import Iterable

from myostage.formats.hbm import ACTION_LINES

# A pattern for the muscle, as the built-in body, Rajagopal's model or gait2392 names it, and one
# for its lines. Neither has a side. Where the two divide a muscle differently, each part takes the
# mean of all the lines, since the places of HBM's numbered lines are not published.
_COUNTERPARTS = {
    **{
        f"gl{short}{k}|glut_{short}{k}": f"Gluteus{long}{k}"
        for short, long in (("med", "Medius"), ("min", "Minimus"), ("max", "Maximus"))
        for k in "123"
    },
    "semimem": "Semimembranosus",
    "semiten": "Semitendinosus",
    "bflh|bifemlh": "BicepsFemorisLH",
    "bfsh|bifemsh": "BicepsFemorisSH",
    "sart?": "Sartorius",
    "add_?long": "AdductorLongus",
    "add_?brev": "AdductorBrevis",
    "addmagProx|add_mag1": "AdductorMagnus1",
    "addmag(Mid|Dist)|add_mag2": "AdductorMagnus2",
    "addmagIsch|add_mag3": "AdductorMagnus3",
    "tfl": "TensorFasciaLata",
    "pect": "Pectineus",
    "grac": "Gracilis",
    "iliacus": "Iliacus",
    "psoas|Ps_.*": "Psoas",
    "quad_fem": "QuadratusFemoris",
    "gem": "Gemelli",
    "piri|peri": "Piriformis",
    "recfem|rect_fem": "RectusFemoris",
    "vas_?med": "VastusMedialis",
    "vas_?int": "VastusIntermedius",
    "vas_?lat": "VastusLateralis",
    "gasmed|med_gas": "MedialGastroc",
    "gaslat|lat_gas": "LateralGastroc",
    "soleus": "Soleus",
    "tib_?post": "TibialisPosterior",
    "tib_?ant": "TibialisAnterior",
    "fdl|flex_dig": "FlexDigLongus",
    "fhl|flex_hal": "FlexHalLongus",
    "per_?brev": "PeroneusBrevis",
    "per_?long": "PeroneusLongus",
    "per_tert": "PeroneusTertius",
    "edl|ext_dig": "ExtensorDigLongus",
    "ehl|ext_hal": "ExtensorHalLongus",
    "DELT1": r"DeltoidClavicular\d",
    "DELT[23]": r"DeltoidScapular\d+",
    "CORB": r"CoracoBrachialis\d",
    "INFSP": r"Infraspinatus\d",
    "TMIN": r"TeresMinor\d",
    "TMAJ": r"TeresMajor\d",
    "SUPSP": r"Supraspinatus\d",
    "SUBSC": r"Subscapularis\d+",
    "BIClong": "BicepsBrachiiLH",
    "BICshort": r"BicepsBrachiiSH\d",
    "TRIlong": r"TricepsLH\d",
    "TRImed": r"TricepsMedH\d",
    "TRIlat": r"TricepsLatH\d",
    "LAT[123]": r"LatissimusDorsi\d",
    "PECM1": r"PectoralisMajorCH\d",
    "PECM[23]": r"PectoralisMajorTH\d",
    "BRA": r"Brachialis\d",
    "BRD": r"Brachioradialis\d",
    "PT": r"PronatorTeres\d",
    "SUP": r"Supinator\d",
    "PQ": r"PronatorQuadratus\d",
    "ANC": r"Anconeus\d",
    "(IL|LTpT|LTpL)_.*|ercspn": "ErectorSpinae",
    r"EO\d|extobl": "ObliqueExternal",
    r"IO\d|intobl": "ObliqueInternal",
    "QL_.*": "QuadratusLumborum",
    "rect_abd": "RectusAbdominis",
}


def lines_by_muscle(muscles: Iterable[str]) -> dict[str, list[str]]:
    """A muscle with no counterpart has no entry."""
    found = {}
    for muscle in muscles:
        stem, _, side = muscle.rpartition("_")
        for pattern, lines in _COUNTERPARTS.items():
            if side in ("r", "l") and re.fullmatch(pattern, stem):
                wanted = re.compile(f"{side.upper()}_{lines}")
                found[muscle] = [line for line in ACTION_LINES if wanted.fullmatch(line)]
    return found

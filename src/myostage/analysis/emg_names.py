"""Which of a model's muscles an EMG channel's name means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from myostage.model.anatomy import muscle_name

_MEDIAL, _LATERAL = "Gastrocnemius, medial head", "Gastrocnemius, lateral head"
# What labs call a site, in lower case without separators, and the plain names of what lies under
# it. Models' own names, and muscles' full ones, need no entry. "GM" is left out: labs use it for
# three muscles.
_SITES = {
    "sol so": ["Soleus"],
    "gas gastro gastroc gast gc ga": ["Gastrocnemius"],
    "mg gasm gam gcm medgastroc medialgastrocnemius gastrocnemiusmedial gastrocnemiusmedialis": [
        _MEDIAL
    ],
    "lg gl gasl gal gcl latgastroc lateralgastrocnemius gastrocnemiuslateral "
    "gastrocnemiuslateralis": [_LATERAL],
    "ta tib tiba tibialis anteriortibialis anttib": ["Tibialis anterior"],
    "tp": ["Tibialis posterior"],
    "pl per perl peroneus fibularislongus": ["Peroneus longus"],
    "pb fibularisbrevis": ["Peroneus brevis"],
    "mh medham medhams medialhamstring medialhamstrings": ["Semimembranosus", "Semitendinosus"],
    "st semit semitend": ["Semitendinosus"],
    "sm semim semimemb": ["Semimembranosus"],
    "bf lh bicfem bicepsfemoris bicepsfemoriscaputlongus latham lathams lateralhamstring "
    "lateralhamstrings": ["Biceps femoris, long head"],
    "ham hams hamstring hamstrings": [
        "Semimembranosus",
        "Semitendinosus",
        "Biceps femoris, long head",
    ],
    "vl vlo vlat vastlat": ["Vastus lateralis"],
    "vm vmo vmed vastmed": ["Vastus medialis"],
    "rf rectusfem": ["Rectus femoris"],
    "gmax gma gmx": ["Gluteus maximus"],
    "gmed gme gmd": ["Gluteus medius"],
    "al addl": ["Adductor longus"],
    "es erectorspinae": ["Erector spinae", "Longissimus thoracis", "Iliocostalis lumborum"],
    "ra": ["Rectus abdominis"],
    "bb biceps": ["Biceps brachii"],
    "tb": ["Triceps brachii"],
    "ad antdelt anteriordeltoid deltoidanterior deltoideusanterior": ["Deltoid, anterior part"],
    "md middelt middledeltoid deltoidmiddle deltoideusmedius": ["Deltoid, middle part"],
    "pd postdelt posteriordeltoid deltoidposterior deltoideusposterior": [
        "Deltoid, posterior part"
    ],
    "ld": ["Latissimus dorsi"],
}
_KNOWN = {name: muscles for names, muscles in _SITES.items() for name in names.split()}
# What stands for a muscle in a model that lumps several into one.
_LUMPED = {
    "Vastus": "Vasti",
    "Semi": "Hamstrings",
    "Biceps femoris, long": "Hamstrings",
    "Gastrocnemius": "Gastrocnemius",
}
_SIDE_WORDS = {"r": "r", "rt": "r", "right": "r", "l": "l", "lt": "l", "left": "l"}
_NOISE = re.compile(r"(emg|semg|voltage|analog|channel|ch|sensor|raw|envelope|[um]?v)\d*|\d+")


@dataclass(frozen=True)
class Site:
    muscle: str  # in plain words
    side: str
    side_guessed: bool
    lines: list[str]  # the model's names


def without_side(label: str) -> tuple[str, str]:
    """A plain name such as "Soleus (right)" as "Soleus" and "r"."""
    found = re.fullmatch(r"(.*) \((right|left)\)", label, re.DOTALL)
    return (found[1], found[2][0]) if found else (label, "")


class Sites:
    def __init__(self, muscles: Sequence[str]) -> None:
        self._lines = {name: without_side(muscle_name(name).label) for name in muscles}

    def match(self, channel: str) -> Site | None:
        for stem, side in _readings(channel):
            wanted = _KNOWN.get(stem) or [without_side(muscle_name(stem).label)[0]]
            lumped = {to for part, to in _LUMPED.items() for w in wanted if w.startswith(part)}
            for labels in (wanted, sorted(lumped)):
                # A model whose muscles have no side is a right limb.
                found = {
                    name: label
                    for name, (own, own_side) in self._lines.items()
                    for label in labels
                    if (own_side or "r") == (side or "r") and f"{own},".startswith(f"{label},")
                }
                if found:
                    first, *rest = dict.fromkeys(found.values())
                    muscle = " and ".join([first, *(each.lower() for each in rest)])
                    return Site(muscle, side or "r", not side, list(found))
        return None


def side_of(channel: str) -> str:
    """The side that a name gives as a word of its own, or nothing."""
    return _readings(channel)[0][1]


def _readings(channel: str) -> list[tuple[str, str]]:
    """Stems and sides, the likeliest first: RF is a muscle, but RTA is a side and a muscle."""
    words = [w for w in re.findall(r"[^\W_]+", channel.lower()) if not _NOISE.fullmatch(w)]
    sides = [_SIDE_WORDS[word] for word in words if word in _SIDE_WORDS]
    stem = "".join(word for word in words if word not in _SIDE_WORDS)
    if sides:
        return [(stem, sides[0]) if len(set(sides)) == 1 else ("", "")]
    joined = [(stem.removeprefix(w), s) for w, s in _SIDE_WORDS.items() if stem.startswith(w)]
    return [(stem, ""), *joined]

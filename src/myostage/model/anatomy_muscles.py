"""The muscles' names in the published models: myo-sim, OpenSim's and HBM.

A name, in lower case without its side or separators, is a muscle's stem and then perhaps a part.
"""

import re

# Each muscle's stems, besides its own name.
_STEMS = {
    "Adductor brevis": "addbrev",
    "Adductor longus": "addlong",
    "Adductor magnus": "addmag",
    "Biceps femoris": "bf bifem",
    "Extensor digitorum longus": "edl extdig extensordiglongus",
    "Extensor hallucis longus": "ehl exthal extensorhallongus",
    "Flexor digitorum longus": "fdl flexdig flexdiglongus",
    "Flexor hallucis longus": "fhl flexhal flexhallongus",
    "Gastrocnemius": "gas gastroc",
    "Gemelli": "gem",
    "Gluteus maximus": "glmax glutmax",
    "Gluteus medius": "glmed glutmed",
    "Gluteus minimus": "glmin glutmin",
    "Gracilis": "grac",
    "Hamstrings": "",
    "Iliacus": "",
    "Iliopsoas": "",
    "Pectineus": "pect",
    "Peroneus brevis": "perbrev",
    "Peroneus longus": "perlong",
    "Peroneus tertius": "pertert",
    "Piriformis": "piri peri",
    "Psoas major": "psoas ps",
    "Quadratus femoris": "quadfem",
    "Rectus femoris": "recfem rectfem",
    "Sartorius": "sar sart",
    "Semimembranosus": "semimem",
    "Semitendinosus": "semiten",
    "Soleus": "",
    "Tensor fasciae latae": "tfl tensorfascialata",
    "Tibialis anterior": "tibant",
    "Tibialis posterior": "tibpost",
    "Vasti": "",
    "Vastus intermedius": "vasint",
    "Vastus lateralis": "vaslat",
    "Vastus medialis": "vasmed",
    # Trunk
    "Erector spinae": "ercspn",
    "External oblique": "eo extobl obliqueexternal",
    "Iliocostalis lumborum": "il",
    "Internal oblique": "io intobl obliqueinternal",
    "Longissimus thoracis": "ltpt ltpl",
    "Multifidus": "mf",
    "Quadratus lumborum": "ql",
    "Rectus abdominis": "rectabd",
    # Shoulder and arm
    "Anconeus": "anc",
    "Biceps brachii": "bic",
    "Brachialis": "bra",
    "Brachioradialis": "brd",
    "Coracobrachialis": "corb",
    "Deltoid": "delt deltoideus",
    "Infraspinatus": "infsp",
    "Latissimus dorsi": "lat",
    "Levator scapulae": "",
    "Pectoralis major": "pecm",
    "Pectoralis minor": "",
    "Pronator quadratus": "pq",
    "Pronator teres": "pt",
    "Rhomboid": "rhomboideus",
    "Serratus anterior": "",
    "Subscapularis": "subsc",
    "Supinator": "sup",
    "Supraspinatus": "supsp",
    "Teres major": "tmaj",
    "Teres minor": "tmin",
    "Trapezius": "",
    "Triceps brachii": "tri triceps",
    # Forearm and hand
    "Abductor pollicis longus": "apl",
    "Extensor carpi radialis brevis": "ecrb",
    "Extensor carpi radialis longus": "ecrl",
    "Extensor carpi ulnaris": "ecu",
    "Extensor digiti minimi": "edm",
    "Extensor digitorum": "edc",
    "Extensor indicis": "eip",
    "Extensor pollicis brevis": "epb",
    "Extensor pollicis longus": "epl",
    "Flexor carpi radialis": "fcr",
    "Flexor carpi ulnaris": "fcu",
    "Flexor digitorum profundus": "fdp",
    "Flexor digitorum superficialis": "fds",
    "Flexor pollicis longus": "fpl",
    "Lumbricals": "lurb",
    "Opponens pollicis": "op",
    "Palmaris longus": "pl",
    "Radial interossei": "ri",
    "Ulnar interossei": "uiub",
}
_MUSCLES = {
    stem: muscle
    for muscle, stems in _STEMS.items()
    for stem in (muscle.lower().replace(" ", ""), *stems.split())
}
_PART_FIRST = {
    "medgas": "gasmed",
    "latgas": "gaslat",
    "medialgastroc": "gasmed",
    "lateralgastroc": "gaslat",
}

# Parts, as patterns and their wording. Those of one stem come before those of any muscle.
_FINGERS = {
    "2|i": "index finger",
    "3|m": "middle finger",
    "4|r": "ring finger",
    "5|l": "little finger",
}
_THIRDS = {"1": "anterior part", "2": "middle part", "3": "posterior part"}
_LAYERS = {"ant": "anterior", "mid": "middle", "post": "posterior"}
_OWN_PARTS = {
    **dict.fromkeys(("fds", "fdp", "edc", "lurb", "ri", "uiub"), _FINGERS),
    **dict.fromkeys(("delt", "glmed", "glutmed", "glmin", "glutmin"), _THIRDS),
    **{
        stem: {"1": "superior part", "2": "middle part", "3": "inferior part"}
        for stem in ("glmax", "glutmax")
    },
    "pecm": {"1": "clavicular part", "2": "sternal part", "3": "costal part"},
    "lat": {"1": "thoracic part", "2": "lumbar part", "3": "iliac part"},
    "ps": {
        r"l(\d)vb": r"from the body of L\1",
        r"l(\d)tp": r"from the transverse process of L\1",
        r"l(\d)l(\d)ivd": r"from the L\1-L\2 disc",
    },
    **{
        stem: {r"l(\d)": r"to L\1", r"t(\d+)": r"to T\1", r"r(\d+)": r"to rib \1"}
        for stem in ("il", "ltpt", "ltpl")
    },
    "mf": {
        r"m(\d)s": r"from the spinous process of L\1",
        r"m(\d)t(\d)": r"from the tip of L\1, line \2",
        r"m(\d)laminar": r"from the lamina of L\1",
    },
    "ql": {
        layer + pattern: f"{word} layer, {wording}"
        for layer, word in _LAYERS.items()
        for pattern, wording in {
            r"i(\d)l(\d)": r"ilium \1 to L\2",
            r"i(\d)t12": r"ilium \1 to T12",
            r"i(\d)\.12\.(\d)": r"ilium \1 to rib 12, point \2",
            r"l(\d)\.12\.(\d)": r"L\1 to rib 12, point \2",
        }.items()
    },
}
_PLACES = {"s": "superior", "m": "middle", "i": "inferior", "a": "anterior", "p": "posterior"}
_ORIGINS = {"scapula": "scapular", "clavicle": "clavicular", "thorax": "thoracic"}
_PARTS = {
    "": "",
    "long|lh": "long head",
    "short|sh|brevis": "short head",
    "lat|lath": "lateral head",
    "med|medh": "medial head",
    "prox": "proximal part",
    "mid": "middle part",
    "dist": "distal part",
    "isch": "ischial part",
    "scapular": "scapular part",
    "clavicular|ch": "clavicular part",
    "th": "thoracic part",
    "presurgery": "before surgery",
    "postsurgery": "after surgery",
    **{letter: f"{place} part" for letter, place in _PLACES.items()},
    **{
        bone + letter: f"{place} {origin} part"
        for bone, origin in _ORIGINS.items()
        for letter, place in _PLACES.items()
    },
}
# A stem this short and one more letter is more likely some other muscle than a part of this one.
_SHORT = 3


def describe_muscle(key: str) -> tuple[str, str] | None:
    """The whole muscle and the part of it, which may be empty."""
    key = _PART_FIRST.get(key, key)
    for length in range(len(key), 1, -1):
        stem, rest = key[:length], key[length:]
        if stem in _MUSCLES and (part := _part(stem, rest)) is not None:
            return _MUSCLES[stem], part
    return None


def _part(stem: str, rest: str) -> str | None:
    for pattern, wording in _OWN_PARTS.get(stem, {}).items():
        if found := re.fullmatch(pattern, rest):
            return found.expand(wording)
    word = rest.rstrip("0123456789")
    if len(word) == 1 and len(stem) <= _SHORT:
        return None
    line = f"line {rest[len(word) :]}" if word != rest else ""
    for pattern, wording in _PARTS.items():
        if word in pattern.split("|"):
            return ", ".join(filter(None, (wording, line)))
    return None

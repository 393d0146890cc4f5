"""Each muscle's fibre length and pennation.

An OpenSim model holds its own. MuJoCo's muscles have no pennation, and their "fibre length" is
whatever fits the force curve to the joints' range, up to 1.5 m, so they take these tables instead.
Forces never do.
"""

import math
from typing import NamedTuple

from myostage.model.anatomy import split_side
from myostage.model.injury.names import line
from myostage.model.model import Model, parts_of
from myostage.model.subject import generic_of

ESTIMATED = "estimated"
# By source: the built-in body's name without its side, the fibre's length (cm) and pennation (deg).
_LINES = {
    "Rajagopal et al. 2016": """
        addbrev 10.3 6.6; addlong 10.8 7.9; addmagDist 17.7 11.2; addmagIsch 15.6 9.6;
        addmagMid 13.8 11.9; addmagProx 10.6 17.8; bflh 9.8 10.1; bfsh 11.0 15.1; edl 6.9 12.5;
        ehl 7.5 11.3; fdl 4.5 12.9; fhl 5.3 14.8; gaslat 5.9 12.0; gasmed 5.1 9.5;
        glmax1 14.7 20.3; glmax2 15.7 21.0; glmax3 16.7 21.9; glmed1 7.3 18.1; glmed2 7.3 18.1;
        glmed3 7.3 18.1; glmin1 6.8 10.0; glmin2 5.6 0; glmin3 3.8 1.0; grac 22.8 9.9;
        iliacus 10.7 16.0; perbrev 4.5 11.8; perlong 5.1 14.2; piri 2.6 10.0; psoas 11.7 12.3;
        recfem 7.6 12.4; sart 40.3 1.5; semimem 6.9 14.6; semiten 19.3 13.8; soleus 4.4 21.9;
        tfl 9.5 3.0; tibant 6.8 11.2; tibpost 3.8 13.0; vasint 9.9 3.6; vaslat 9.9 14.5;
        vasmed 9.7 24.2""",
    "Holzbaur et al. 2005, as in OpenSim's arm models": """
        DELT1 9.8 22; DELT2 10.8 15; DELT3 13.7 18; TRIlong 13.4 12; TRIlat 11.4 9; TRImed 11.4 9;
        BIClong 11.6 0; BICshort 13.2 0; BRA 8.6 0; BRD 17.3 0; PT 4.9 10""",
    "Gonzalez et al. 1997, as in OpenSim's wrist model": """
        FCR 6.3 3.1; FCU 5.1 12.1; ECU 6.2 3.5; EDM 6.8 3; ECRB 5.9 8.9; ECRL 9.4 2.5; FDS2 8.3 6;
        FDS3 7.5 7; FDS4 7.4 4; FDS5 5.1 5; FDP2 7.5 7; FDP3 8.3 6; FDP4 8.0 7; FDP5 7.5 8;
        EDC2 7.0 3; EDC3 7.2 3; EDC4 6.3 3; EDC5 6.5 2; FPL 5.5 7; APL 7.1 7.5; EPB 6.8 7.2;
        EPL 5.4 6; EIP 5.9 6; PL 6.4 4""",
    # Round figures of the size that anatomical studies give, not checked against any one of them.
    ESTIMATED: """
        SUPSP 7 7; INFSP 8 18; SUBSC 9 20; TMIN 7 24; TMAJ 16 16; PECM1 14 17; PECM2 14 25;
        PECM3 14 25; LAT1 25 25; LAT2 23 20; LAT3 28 20; CORB 9 0; ANC 2 0; SUP 3 0; PQ 3 10;
        OP 4 5""",
}
_TABLE = {
    name: (float(fibre) / 100, math.radians(float(angle)), source)
    for source, rows in _LINES.items()
    for name, fibre, angle in (row.split() for row in rows.split(";"))
}
# Estimates for the rest, by whole muscle: the fibre's share of the path, and pennation (deg).
_SHARES = {
    "Psoas major": (0.6, 11),
    "Iliocostalis lumborum": (0.5, 14),
    "Longissimus thoracis": (0.4, 13),
    "Quadratus lumborum": (0.6, 7),
    "Multifidus": (0.6, 18),
    "Rectus abdominis": (0.8, 0),
    "External oblique": (0.7, 0),
    "Internal oblique": (0.7, 0),
    "Lumbricals": (0.4, 0),
    "Radial interossei": (0.2, 9),
    "Ulnar interossei": (0.2, 7),
}
_ANY = (0.5, 0)


class Fibres(NamedTuple):
    length: float  # m, at the optimum
    pennation: float  # rad, between the fibres and the line of pull
    source: str  # of both; `ESTIMATED` if there is none


def fibres_of(model: Model) -> list[Fibres]:
    """In `muscle_names` order. A subject's fibres are longer or shorter as its muscles are."""
    spec = parts_of(model).spec
    if spec.format == "osim":
        return [Fibres(m.fibre_length, m.pennation, "the model's file") for m in spec.muscles]
    generic, found = parts_of(generic_of(model)).spec.muscles, []
    for muscle, plain, path in zip(spec.muscles, generic, model.muscle_lengths(), strict=True):
        if known := _TABLE.get(split_side(muscle.name)[0]):
            found.append(Fibres(known[0] * muscle.fibre_length / plain.fibre_length, *known[1:]))
        else:
            share, angle = _SHARES.get(line(muscle.name).muscle, _ANY)
            found.append(Fibres(share * float(path), math.radians(angle), ESTIMATED))
    return found

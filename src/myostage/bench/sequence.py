"""Times a long deck's way to its motion files, beside loading the model."""

import tempfile
from pathlib import Path

from myostage.activities.sequence.album import Album
from myostage.activities.sequence.compiler import compile_cues
from myostage.activities.sequence.library import Movements, titled
from myostage.activities.sequence.movement import SIDES
from myostage.activities.sequence.slides import open_deck
from myostage.bench.timing import median_seconds
from myostage.formats.deck import NewSlide, deck_bytes
from myostage.model.loading import load_model

SLIDES = 200


def sequence_figures() -> dict[str, float]:
    """Every built-in movement on each side in turn, for 1 to 3 s. Nothing is kept between runs."""
    model = load_model()
    entries, picture = Movements(model).entries(), Album(Movements(model)).picture("elbow_flexion")
    titles = [titled(entry.title, side) for side in SIDES[:2] for entry in entries]
    slides = [
        NewSlide(titles[k % len(titles)], picture, "", 1000 + 137 * k % 2000) for k in range(SLIDES)
    ]
    with tempfile.TemporaryDirectory() as name:
        deck = Path(name, "deck.pptx")
        deck.write_bytes(deck_bytes(slides))

        def compile_deck() -> None:
            library = Movements(model)
            cues = open_deck(deck, library).cues()
            compile_cues(cues, library, deck.name).save(deck.with_suffix(".msm"))

        seconds = median_seconds({"compile": compile_deck, "load": load_model}, rounds=3)
    return {
        "slides": SLIDES,
        "compile_s": seconds["compile"],
        "load_model_s": seconds["load"],
        "compile_over_load": seconds["compile"] / seconds["load"],
    }

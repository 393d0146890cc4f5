"""A stage that has sequences, with a shelf of its own."""

import json
import urllib.parse
from contextlib import contextmanager

import msgspec

from myostage.activities.sequence.page.activity import SequenceActivity
from myostage.stage.live.activity import LiveActivity

from .stage import Running


@contextmanager
def sequence_stage(library, folder):
    live = LiveActivity(library)
    activity = SequenceActivity(live, folder)
    running = Running(library, [live.screen.clip], activities=[live, activity])
    running.live, running.sequences = live, activity
    try:
        yield running
    finally:
        running.stop()


def ask(stage, what, body=b"", **query):
    content = body if isinstance(body, bytes) else msgspec.json.encode(body)
    answer = stage.get(f"/api/sequence/{what}?{urllib.parse.urlencode(query)}", content)
    return answer if what in ("deck", "table") else json.loads(answer)


def phase(stage):
    return stage.state().get("sequence", {}).get("phase")

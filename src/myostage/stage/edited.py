"""A motion as an injured body would do it, beside the original."""

from myostage.analysis.injury.edited import edited
from myostage.stage.clips import Clip
from myostage.support.errors import MyostageError


def with_edit(clips: list[Clip]) -> list[Clip]:
    """The edited clip, and the original as its ghost."""
    if len(clips) > 1:
        raise MyostageError("An edited motion has the original as its ghost. Give one motion.")
    return [Clip(clips[0].figure, edited(clips[0].motion)), clips[0]]

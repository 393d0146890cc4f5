"""What the readers of slide decks share: a slide, and a deck's parts within bounds of size."""

import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from myostage.support.errors import MyostageError

Element: TypeAlias = etree._Element

EXPECTED = "a .pptx, PowerPoint XML or .odp deck"
MOST_BYTES = 500_000_000  # of a file, and of all that is unpacked from it
MOST_IN_A_PART = 50_000_000
MOST_TAGS = 3_000_000  # each takes a few hundred bytes once it is parsed
MOST_SLIDES = 5000
ENCRYPTED = "the deck is encrypted. Open it, remove its password and save it again."


@dataclass(frozen=True)
class Picture:
    names: tuple[str, ...]  # whatever may be its file's name: alternative text, label or link
    read: Callable[[], bytes]  # empty if the picture is linked, and not in the deck


@dataclass(frozen=True)
class Slide:
    number: int  # as the editor shows it, so hidden slides count
    title: str
    texts: tuple[str, ...]  # of its other boxes
    pictures: tuple[Picture, ...]
    milliseconds: int | None  # "advance automatically after"
    hidden: bool


def too_big(path: Path, finding: str) -> MyostageError:
    return MyostageError(
        f"{path}: the deck is too large: {finding}. Remove videos, compress its pictures, or "
        "split it."
    )


def damaged(path: Path, finding: object) -> MyostageError:
    return MyostageError(
        f"{path}: the deck is truncated or damaged ({finding}). Copy or save it again."
    )


def check_count(path: Path, slides: int) -> None:
    if slides > MOST_SLIDES:
        raise too_big(path, f"it has {slides:,} slides, and the limit is {MOST_SLIDES:,}")


def parse(path: Path, content: bytes) -> Element:
    """Entities are not expanded and nothing is fetched."""
    if content.count(b"<") > MOST_TAGS:
        raise too_big(path, f"its XML has over {MOST_TAGS:,} tags")
    # In the flat formats a picture is one text, often longer than the parser's usual limit.
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, huge_tree=True
    )
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise damaged(path, error.msg) from None
    if root.getroottree().docinfo.internalDTD is not None:
        raise MyostageError(
            f"{path}: its XML has a DOCTYPE, which no deck needs, and entities are not expanded. "
            "Save it again from PowerPoint or Impress."
        )
    return root


def plain(text: str) -> str:
    return " ".join(text.split())


class Archive:
    """A zip file's members, by name in any case."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._archive = path, archive
        members = archive.infolist()
        if any(member.flag_bits & 1 for member in members):
            raise MyostageError(f"{path}: {ENCRYPTED}")
        self._members = {m.filename.replace("\\", "/").lstrip("/").casefold(): m for m in members}
        self._left = MOST_BYTES
        size = sum(member.file_size for member in members)
        if size > MOST_BYTES:
            raise too_big(
                path, f"it unpacks to {size / 1e6:,.0f} MB, over {MOST_BYTES / 1e6:.0f} MB"
            )

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._members

    def content(self, name: str) -> bytes:
        member = self._members.get(name.casefold())
        if member is None:
            return b""
        if member.file_size > MOST_IN_A_PART:
            size = f"{member.file_size / 1e6:,.0f} MB, over {MOST_IN_A_PART / 1e6:.0f} MB"
            raise too_big(self.path, f"{name} unpacks to {size}")
        # Other methods unpack without bound, whatever size the member states.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged(self.path, f"{name} is packed in a way that decks are not")
        try:
            with self._archive.open(member) as file:
                return file.read(member.file_size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
            raise damaged(self.path, error) from None

    def xml(self, name: str) -> Element | None:
        if name not in self:
            return None
        content = self.content(name)
        # Many slides can name one part.
        self._left -= len(content)
        if self._left < 0:
            raise too_big(self.path, f"its slides unpack to over {MOST_BYTES / 1e6:.0f} MB")
        return parse(self.path, content)

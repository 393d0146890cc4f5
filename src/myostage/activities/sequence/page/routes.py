"""The shelf, under /api/sequence/. All but the pictures are for the operator alone."""

import asyncio
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeAlias

import msgspec
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from myostage.activities.sequence.movement import SIDES
from myostage.activities.sequence.page.messages import NewMovement
from myostage.activities.sequence.page.shelf import NameTakenError, Shelf
from myostage.activities.sequence.slides import deck_of
from myostage.activities.sequence.steps import Sequence
from myostage.formats.deck_parts import MOST_BYTES
from myostage.formats.labelled import write_labelled
from myostage.stage.activity import Host
from myostage.stage.uploads import body_of
from myostage.support.errors import MyostageError, unknown_name

Query: TypeAlias = Mapping[str, str]


class ShelfRoutes:
    def __init__(self, shelf: Shelf, host: Host) -> None:
        self._shelf, self._host = shelf, host

    def routes(self) -> list[BaseRoute]:
        posts = (self.contents, self.save, self.open, self.read, self.deck, self.add, self.table)
        return [
            Route("/api/sequence/picture", self._picture),
            *(
                Route(f"/api/sequence/{work.__name__}", partial(self._do, work), methods=["POST"])
                for work in posts
            ),
        ]

    def _picture(self, request: Request) -> Response:
        query = request.query_params
        side = next((each for each in SIDES if each == query.get("side")), None)
        try:
            content = self._shelf.album.picture(query.get("name", ""), side)
        except MyostageError as error:
            return PlainTextResponse(str(error), 404)
        return Response(content, 200, {"Cache-Control": "private, max-age=600"}, "image/png")

    async def _do(self, work: Callable[[Query, bytes], object], request: Request) -> Response:
        if request.state.role != "operator":
            return PlainTextResponse("Only the operator's page can use the sequences.", 403)
        if (body := await body_of(request, MOST_BYTES)) is None:
            return PlainTextResponse(f"The file is over {MOST_BYTES // 10**6} MB.", 413)
        try:
            async with self._host.loading:
                answer = await asyncio.to_thread(work, request.query_params, bytes(body))
        except (MyostageError, msgspec.DecodeError) as error:
            return PlainTextResponse(str(error), 409 if isinstance(error, NameTakenError) else 400)
        if isinstance(answer, bytes):
            return Response(answer, media_type="application/octet-stream")
        return Response(msgspec.json.encode(answer), media_type="application/json")

    def contents(self, query: Query, body: bytes) -> object:
        return self._shelf.contents()

    def save(self, query: Query, body: bytes) -> None:
        self._shelf.save(msgspec.json.decode(body, type=Sequence), "overwrite" in query)

    def open(self, query: Query, body: bytes) -> object:
        return self._shelf.open(query.get("name", ""))

    def read(self, query: Query, body: bytes) -> object:
        return self._shelf.read(query.get("name", "The deck"), body)

    def deck(self, query: Query, body: bytes) -> bytes:
        shelf = self._shelf
        return deck_of(msgspec.json.decode(body, type=Sequence), shelf.movements, shelf.album)

    def add(self, query: Query, body: bytes) -> None:
        new = msgspec.json.decode(body, type=NewMovement)
        self._shelf.add(new, self._host.stage.last_motion.motion)

    def table(self, query: Query, body: bytes) -> bytes:
        name, recordings = query.get("name", ""), self._shelf.recordings()
        if name not in recordings:
            raise unknown_name("recording", name, recordings)
        with tempfile.TemporaryDirectory() as folder:
            write_labelled(recordings[name], path := Path(folder, "table.csv"), "full" in query)
            return path.read_bytes()

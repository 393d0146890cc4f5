"""Where a session's inputs, results and events go."""

from myostage.stage.live import messages
from myostage.stage.live.session import Session


class Keeper:
    def __init__(self, session: Session) -> None: ...
    def record(self, path=None): ...
    def stop(self): ...
    def close(self): ...
    def mark(self, text): ...
    def outputs(self):
        return []

    def recording(self):
        return messages.Recording(False, "", 0.0, "")

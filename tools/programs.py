"""Installs the programs that run the examples and save decks, where that needs no password."""

import shutil

from tools.chromium import apt_install

# Octave is large, so it is used only where it is present.
_PACKAGES = {
    "gcc": ("gcc", "libc6-dev"),
    "lua": ("lua5.1", "lua-socket"),
    "soffice": ("libreoffice-impress",),
}


def install_missing() -> None:
    """The tests that need one skip without it."""
    missing = [
        name for program in _PACKAGES if not shutil.which(program) for name in _PACKAGES[program]
    ]
    if missing:
        apt_install(*missing)

"""Finds a Chromium that Playwright can drive for the browser tests, or installs one."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

VARIABLE = "MYOSTAGE_CHROMIUM"
_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "msedge",
)
_MAC_APPLICATIONS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_WITH_PLAYWRIGHT = """
import os, sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    path = sys.argv[1] or playwright.chromium.executable_path
    playwright.chromium.launch(executable_path=path).close()
    sys.stdout.buffer.write(os.fsencode(path))
"""


def find_or_install(python: Path) -> str | None:
    """The browser's path. `python` has Playwright. A path that the user set is never replaced."""
    if chosen := os.environ.get(VARIABLE):
        if not (found := shutil.which(chosen)):
            sys.exit(f"{VARIABLE} is {chosen!r}, which is not a program. Correct it or unset it.")
        return found
    if found := _find(python):
        return found
    print("Installing Chromium for the browser tests", file=sys.stderr, flush=True)
    if _run(str(python), "-m", "playwright", "install", "chromium") and (found := _find(python)):
        return found
    return _find(python) if apt_install("chromium") else None


def apt_install(*packages: str) -> bool:
    """False where it cannot even be tried."""
    if sys.platform == "linux" and os.geteuid() == 0 and shutil.which("apt-get"):
        _run("apt-get", "update", "-qq")
        _run("apt-get", "install", "-qq", "--no-install-recommends", *packages)
        return True
    return False


def _find(python: Path) -> str | None:
    """Each is tried, because a name may be a stub, or a browser may lack its libraries."""
    for path in (*_installed(), ""):  # the last stands for Playwright's own
        trial = subprocess.run([python, "-c", _WITH_PLAYWRIGHT, path], capture_output=True)
        if trial.returncode == 0:
            return os.fsdecode(trial.stdout)
    return None


def _installed() -> Iterator[str]:
    places = list(_COMMANDS)
    for folder in (Path("/Applications"), Path.home() / "Applications"):
        places += [f"{folder}/{name}.app/Contents/MacOS/{name}" for name in _MAC_APPLICATIONS]
    for root in filter(None, map(os.environ.get, _WINDOWS_FOLDERS)):
        places += [str(Path(root, program)) for program in _WINDOWS_PROGRAMS]
    return filter(None, map(shutil.which, places))


def _run(*command: str) -> bool:
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    return subprocess.call(command, env=environment, stdout=sys.stderr) == 0

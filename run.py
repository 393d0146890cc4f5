"""Set myostage up in a private environment, then run it. Needs nothing but Python 3.11 or later.

python run.py demo     any myostage command
python run.py check    every check: ruff, mypy, import-linter and pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
CHECKS = (
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["mypy"],
    ["lint-imports"],
)
EXTRAS = {"check": "dev", "bench": "bench"}


def install(extra: str | None) -> None:
    """Install the project, unless that was done since its requirements last changed."""
    wanted = hashlib.sha256(str(ROOT).encode())
    for name in ("pyproject.toml", "constraints.txt"):
        wanted.update((ROOT / name).read_bytes())
    stamp = ENVIRONMENT / f"installed-{extra or 'plain'}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted.hexdigest():
        return
    print(f"Installing myostage into {ENVIRONMENT}", file=sys.stderr, flush=True)
    if not PYTHON.exists() or subprocess.call([PYTHON, "-c", "import pip"]):
        venv.create(ENVIRONMENT, with_pip=True)
    target = f".[{extra}]" if extra else "."
    pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    command = [str(PYTHON), *pip, "--constraint", "constraints.txt", "--editable", target]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's reason is above.")
    stamp.write_text(wanted.hexdigest())


def check(pytest_arguments: list[str]) -> int:
    failed = [
        program
        for program, *arguments in (*CHECKS, ["pytest", *pytest_arguments])
        if subprocess.call([str(PROGRAMS / program), *arguments], cwd=ROOT)
    ]
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("myostage needs Python 3.11 or later.")
    command = arguments[0] if arguments else ""
    install(EXTRAS.get(command))
    if command == "check":
        return check(arguments[1:])
    return subprocess.call([str(PYTHON), "-m", "myostage", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)

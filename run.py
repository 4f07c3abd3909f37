#!/usr/bin/env python3
"""Set up facetrack in .venv, if that has not been done, and run it.

python run.py [--host H] [--port P] [--https]    start the server
python run.py test [PYTEST OPTIONS]              run the tests
python run.py COMMAND ...                        run any command of manage.py; `help` lists them
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 11)
ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# A file's tests share a browser, so they stay together.
IN_PARALLEL = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]


def install(requirements: Path) -> None:
    """Does nothing if this very file has been installed before."""
    receipt = ENVIRONMENT / f"installed-{requirements.name}"
    digest = hashlib.sha256(requirements.read_bytes()).hexdigest()
    if PYTHON.exists() and receipt.exists() and receipt.read_text() == digest:
        return
    print(f"Installing {requirements.name} into {ENVIRONMENT}, once...", file=sys.stderr)
    # Progress goes to standard error, so that a command's own output can be piped.
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        make = [sys.executable, "-m", "venv", str(ENVIRONMENT)]
        subprocess.run(make, stdout=sys.stderr, check=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
    subprocess.run([*pip, "-r", str(requirements)], stdout=sys.stderr, check=True)
    receipt.write_text(digest)


def become(*arguments: str) -> None:
    """Hand over to the environment's Python, so that signals and the exit status are its own."""
    command = [str(PYTHON), *arguments]
    if os.name == "nt":  # There, exec returns to the shell at once.
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("facetrack needs Python 3.11 or newer.")
    arguments = sys.argv[1:]
    if arguments in (["-h"], ["--help"]):
        return print(__doc__)
    if not arguments or arguments[0].startswith("-"):
        arguments.insert(0, "serve")
    if arguments[0] == "test":
        install(ROOT / "requirements-dev.txt")
        os.chdir(ROOT)
        become("-m", "pytest", *(arguments[1:] or IN_PARALLEL))
    install(ROOT / "requirements.txt")
    become(str(ROOT / "manage.py"), *arguments)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError:
        sys.exit("The set-up failed; the lines above say why. Run this again to resume it.")
    except KeyboardInterrupt:
        sys.exit(130)

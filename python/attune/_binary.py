"""The attune program, as a child process."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

# The library writes its own problem files, so their lines mean nothing to its user.
_PLACE = re.compile(r"^attune: ([\w-]+\.toml(:\d+)?: )?", re.MULTILINE)


class Error(Exception):
    """attune refused a problem, or ended without a result."""


def find() -> str:
    """Return the program that came with the wheel or, for a library without one, that on the PATH."""
    for distribution in metadata.distributions(name="attune"):
        for file in distribution.files or ():
            if file.name == "attune" and Path(file.locate()).is_file():
                return str(file.locate())
    if path := shutil.which("attune"):
        return path
    raise Error("the program attune is not installed; install the wheel that holds it, or put it on the PATH")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="attune-") as folder:
        yield Path(folder)


def start(arguments: Sequence[str], folder: Path, stdout: int) -> "subprocess.Popen[str]":
    """Start it in a session of its own, so that Ctrl-C reaches only Python, which passes it on."""
    with open(folder / "attune.err", "w") as errors:
        return subprocess.Popen(
            [find(), *arguments],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=errors,
            encoding="utf-8",
            start_new_session=True,
        )


def said(folder: Path) -> str:
    """Return what the process that was started there wrote to standard error."""
    text = (folder / "attune.err").read_text(encoding="utf-8", errors="replace")
    return _PLACE.sub("", text).replace("The trials so far are in attune.db.", "").strip()


def output(arguments: Sequence[str], folder: Path) -> str:
    process = start(arguments, folder, subprocess.PIPE)
    text, _ = process.communicate()
    if process.returncode != 0:
        raise Error(said(folder))
    return text

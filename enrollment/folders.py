"""Enrolling from `Name.jpg` files and `Name/` subfolders."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from enrollment.audit import Actor
from enrollment.errors import Refusal
from enrollment.faces import upload_digest
from enrollment.models import Person
from enrollment.names import clean_name
from enrollment.people import Enrolled, add_photo, enroll, imported_before

# What operating systems and file servers leave in folders.
_STRAY = re.compile(r"\..*|thumbs\.db|desktop\.ini|__MACOSX|@eaDir|Icon\r", re.I | re.S)
# Stricter than `Path.stem`, which would cut "J. R. Smith" short.
_EXTENSION = re.compile(r"\.[A-Za-z0-9]{2,5}$")


class Group(NamedTuple):
    """The files that show one person."""

    name: str
    files: list[Path]


def photos_by_person(paths: Iterable[Path]) -> list[Group]:
    """Within one folder a name is one person: Ada.jpg, Ada.png and Ada/ belong together."""
    groups: dict[tuple[Path, str], Group] = {}
    for path in paths:
        for entry in _entries(path) if _is_listable(path) else [path]:
            name = entry.name if _is_listable(entry) else _EXTENSION.sub("", entry.name)
            key = entry.parent, unicodedata.normalize("NFC", name)
            groups.setdefault(key, Group(name, [])).files.extend(files_in(entry))
    return [group for group in groups.values() if group.files]


def enroll_files(group: Group, actor: Actor) -> Iterator[tuple[Path, Enrolled | Refusal]]:
    """Enroll the group as one person, going on past each refusal. The actor vouches for consent."""
    person = _imported_earlier(group)
    for path in group.files:
        try:
            with _open(path) as file:
                if person:
                    enrolled = add_photo(person, file, actor, came_as=clean_name(group.name))
                else:
                    enrolled = enroll(group.name, file, actor, consent=True, reuse=True)
        except Refusal as refusal:
            yield path, refusal
        else:
            person = enrolled.person
            yield path, enrolled


def _imported_earlier(group: Group) -> Person | None:
    """Asked of all the files first, so that a new one joins the others whatever it looks like."""
    for path in group.files:
        with suppress(Refusal), _open(path) as file:
            if photo := imported_before(clean_name(group.name), upload_digest(file)):
                return photo.person
    return None


def _open(path: Path) -> IO[bytes]:
    try:
        if path.is_fifo():
            raise Refusal("It is not a file.")  # Opening a pipe would wait for ever.
        return path.open("rb")
    except OSError as error:
        raise Refusal(f"It cannot be read: {error.strerror}.") from error


def _is_listable(path: Path) -> bool:
    """Anything else is tried as a photo, which reports why it cannot be read."""
    return os.access(path, os.R_OK | os.X_OK) and path.is_dir()


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not _STRAY.fullmatch(entry.name))


def files_in(path: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    if not _is_listable(path):
        return [path]
    if (real := path.resolve()) in above:  # A link back to where it lies.
        return []
    return [file for entry in _entries(path) for file in files_in(entry, (*above, real))]

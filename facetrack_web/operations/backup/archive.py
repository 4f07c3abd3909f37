"""Writing a backup and restoring it. Either happens wholly or not at all."""

import json
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, transaction
from django.db.models import FileField, Model
from tqdm import tqdm

from enrollment.errors import Refusal, refusing_full_disk
from enrollment.files import discard
from enrollment.scrubbing import scrub_after_commit
from facetrack_web.operations.backup import tables

_MANIFEST = "facetrack-backup.json"
_FILES = "files/"
_DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    ValidationError,
    DataError,
    IntegrityError,
    SuspiciousFileOperation,
)


def back_up(target: Path) -> int:
    """Returns how many stored files were gone before they could be copied."""
    with refusing_full_disk(), tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, target.name)
        with ZipFile(draft, "w", ZIP_DEFLATED) as archive:
            with tables.snapshot():
                _write_tables(archive)
                names = set(_stored_names())
            copied = sum(_add_file(archive, name) for name in _progress(names))
        draft.chmod(0o600)
        draft.replace(target)
    return len(names) - copied


def restore(source: Path, replace: bool) -> None:
    if not replace and any(model._base_manager.exists() for model in tables.own_models()):
        raise Refusal("This installation is not empty. Add --replace to discard all it holds.")
    try:
        with refusing_full_disk(), ZipFile(source) as archive:
            _restore(archive, json.loads(archive.read(_MANIFEST)))
    except _DAMAGE as error:
        raise Refusal(f"{source} is not a facetrack backup, or is damaged.") from error


def _write_tables(archive: ZipFile) -> None:
    last_ids = {}
    for model in tables.own_models():
        with archive.open(_table_entry(model), "w", force_zip64=True) as entry:
            tables.write_rows(model, entry)
        last_ids[model._meta.label] = tables.last_id(model)
    archive.writestr(_MANIFEST, json.dumps({"columns": _layout(), "last_ids": last_ids}))


def _add_file(archive: ZipFile, name: str) -> bool:
    try:
        file = default_storage.open(name)
    except FileNotFoundError:
        return False
    # A bare ZipInfo is not compressed: pictures and videos are already.
    with file, archive.open(ZipInfo(_FILES + name), "w", force_zip64=True) as entry:
        shutil.copyfileobj(file, entry)
    return True


def _restore(archive: ZipFile, manifest: dict[str, Any]) -> None:
    if manifest["columns"] != _layout():
        raise Refusal("Another version of facetrack made this backup. Restore it with that one.")
    names = {name.removeprefix(_FILES) for name in archive.namelist() if name.startswith(_FILES)}
    added = []
    try:
        for name in _progress(names):
            # Names are random and never reused, so a file that is there is the same file.
            if not default_storage.exists(name):
                added.append(name)
                with archive.open(_FILES + name) as entry:
                    default_storage.save(name, File(entry))
        with transaction.atomic():
            replaced = set(_stored_names())
            for model in tables.own_models():
                with archive.open(_table_entry(model)) as entry:
                    tables.replace_rows(model, entry)
                if number := manifest["last_ids"][model._meta.label]:
                    tables.set_last_id(model, number)
            discard(replaced - names)
            scrub_after_commit()
    except BaseException:
        for name in added:
            default_storage.delete(name)
        raise


def _stored_names() -> Iterator[str]:
    for model in tables.own_models():
        for field in model._meta.concrete_fields:
            if isinstance(field, FileField):
                names = model._base_manager.values_list(field.name, flat=True)
                yield from filter(None, names.iterator())


def _layout() -> dict[str, list[str]]:
    return {model._meta.label: tables.columns(model) for model in tables.own_models()}


def _table_entry(model: type[Model]) -> str:
    return f"tables/{model._meta.label}.jsonl"


def _progress(names: set[str]) -> Iterator[str]:
    yield from tqdm(sorted(names), unit=" files", delay=2, disable=None)

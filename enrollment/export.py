"""All that is stored about one person, as a ZIP archive."""

import json
import tempfile
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from django.core.serializers.json import DjangoJSONEncoder

from enrollment.audit import Action, Actor, record
from enrollment.errors import refusing_full_disk
from enrollment.gallery import FLOAT
from enrollment.models import AuditEntry, Person, Vector
from enrollment.signals import exporting


@refusing_full_disk()
def export_person(person: Person, actor: Actor) -> IO[bytes]:
    """An open file that has no name on disk, so that no copy outlives the download."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    parts: list[Any] = [
        _own_files(person),
        *(part for _, part in exporting.send(Person, person=person)),
    ]
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for part in parts:
            for path, content in part or ():
                archive.writestr(path, content)
    record(Action.EXPORT, actor, person.pk)
    file.seek(0)
    return file


def _own_files(person: Person) -> Iterator[tuple[str, bytes]]:
    photos = {f"photos/{photo.pk}.jpg": photo for photo in person.photos.all()}
    vectors = Vector.objects.filter(photo__person=person).values_list("photo", "stamp", "floats")
    audit = AuditEntry.objects.filter(person_id=person.pk).order_by("id")
    facts = {
        "id": person.pk,
        "name": person.name,
        "consent": {"confirmed_by": person.consent_by, "confirmed_at": person.consent_at},
        "photos": [
            {"id": photo.pk, "file": path, "face": photo.box, "added_at": photo.added_at}
            for path, photo in photos.items()
        ],
        "vectors": [
            {"photo": photo, "engine": stamp, "values": np.frombuffer(floats, FLOAT).tolist()}
            for photo, stamp, floats in vectors
            if floats
        ],
        "audit": list(audit.values("time", "action", "user_id")),
    }
    text = json.dumps(facts, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
    yield "person.json", text.encode()
    for path, photo in photos.items():
        with photo.picture.open("rb") as picture:
            yield path, picture.read()

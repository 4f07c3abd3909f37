"""The jobs that find a video's tracks and name them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.files.storage import default_storage

from enrollment.engine import current_engine
from enrollment.errors import Refusal
from enrollment.files import storing
from enrollment.gallery import load_gallery, update_gallery
from enrollment.jobs import Run
from enrollment.models import Person
from facetrack_web.videos.library import poster_of, refusing_bad_media
from facetrack_web.videos.models import FOLDER, Copy, Track, Video, delete_copies
from facetrack_web.videos.scratch import scratch_file
from tracking import media
from tracking.analysis import Analysis, analyze, name_again
from tracking.backend import DeviceError
from tracking.engines import Engine, EngineError
from tracking.frames import Frame
from tracking.identity.gallery import Gallery
from tracking.results import UNKNOWN, Verdict
from tracking.rows import RowFile

# Many videos begin in black, or with a title.
POSTER_AT = 0.2
BATCH = 500


class Reading:
    """A job's pass over its video: reports progress, and notes what the frames turn out to be."""

    def __init__(self, footage: media.Video, run: Run) -> None:
        self.footage = footage
        self.frames, self.duration = 0, 0.0
        self.sizes: list[list[int]] = []
        self.poster = b""
        self._run = run

    def __iter__(self) -> Iterator[Frame]:
        for frame in self.footage:
            progress = self.footage.progress
            self._run.report(progress)
            if progress >= POSTER_AT and not self.poster:
                self.poster = poster_of(frame)
            if not self.sizes or self.sizes[-1][1:] != [frame.width, frame.height]:
                self.sizes.append([self.frames, frame.width, frame.height])
            self.frames += 1
            self.duration = frame.time + 1 / self.footage.rate
            yield frame


@contextmanager
def opened(video: Video) -> Iterator[media.Video]:
    try:
        file = default_storage.open(str(video.file))
    except FileNotFoundError as error:
        raise Refusal("The video's file is missing from the server's storage.") from error
    with file, refusing_bad_media(), media.open_video(file) as footage:
        yield footage


def analyze_video(video: Video, run: Run) -> None:
    engine, gallery = _todays_gallery(run)
    with scratch_file() as rows:
        with opened(video) as footage:
            reading = Reading(footage, run)
            tracks = _tracks(video, analyze(engine, gallery, reading, spool=rows))
            browser_type = footage.browser_type if len(reading.sizes) == 1 else ""
        with storing(FOLDER, ".rows", rows) as [rows_file], run.finishing():
            _forget_the_erased(tracks)
            Track.objects.bulk_create(tracks, BATCH)
            video.row.update(
                rows_file=rows_file,
                frames=reading.frames,
                duration=reading.duration,
                sizes=reading.sizes,
                warning=footage.warning,
                poster=reading.poster or video.poster,
                engine=engine.name,
                browser_type=browser_type,
            )


def name_video_again(video: Video, run: Run) -> None:
    engine, gallery = _todays_gallery(run)
    with opened(video) as footage, default_storage.open(str(video.rows_file)) as rows:
        verdicts = name_again(engine, gallery, Reading(footage, run), RowFile(rows))
    with run.finishing():
        tracks = list(video.tracks.only("number", "video"))
        for track in tracks:
            _name(track, verdicts[track.number])
        Track.objects.bulk_update(_forget_the_erased(tracks), ["thumbnail"], BATCH)
        Track.objects.bulk_update(tracks, ["person", "confidence"], BATCH)
        delete_copies(video.copies.filter(kind=Copy.Kind.ANNOTATED))


def _todays_gallery(run: Run) -> tuple[Engine, Gallery]:
    try:
        engine = current_engine()
    except (EngineError, DeviceError) as error:
        raise Refusal(error) from error
    update_gallery(engine, lambda done, total: run.report(0))
    return engine, load_gallery(engine)


def _tracks(video: Video, analysis: Analysis) -> list[Track]:
    return [
        Track(
            video=video,
            number=number,
            person_id=summary.verdict.person_id,
            confidence=summary.verdict.confidence,
            first_seen=summary.first_seen,
            last_seen=summary.last_seen,
            faces=summary.faces,
            thumbnail=summary.jpeg,
        )
        for number, summary in analysis.tracks.items()
    ]


def _name(track: Track, verdict: Verdict) -> None:
    track.person_id, track.confidence = verdict.person_id, verdict.confidence


def _forget_the_erased(tracks: list[Track]) -> list[Track]:
    """The tracks of people erased while the job ran. The other people are locked until it ends."""
    named = {track.person_id for track in tracks if track.person_id is not None}
    present = Person.objects.filter(pk__in=named).select_for_update().order_by("pk")
    erased = named - set(present.values_list("pk", flat=True))
    orphans = [track for track in tracks if track.person_id in erased]
    for track in orphans:
        _name(track, UNKNOWN)
        track.thumbnail = None
    return orphans

"""The vision work for all of a worker's cameras. Only the tracking thread may call into it."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from facetrack_web.live import protocol
from facetrack_web.live.messages import FrameMessage, Message, Wish
from facetrack_web.live.worker.track_log import TrackLog, TrackReport
from tracking.engines import Engine
from tracking.frames import Frame
from tracking.identity.gallery import Gallery
from tracking.media import MediaError, frame_from_jpeg
from tracking.pipeline import Tracker, update_together
from tracking.results import FrameResult

logger = logging.getLogger(__name__)

# Viewers get at most 20 pictures a second, and a track's details less often.
_VIEW_SECONDS = 0.05
_DETAIL_SECONDS = 0.25
# Larger batches are a GPU's, which would otherwise wait for one core to decode them.
_MOST_DECODED_ALONE = 8

Wishes = Mapping[int, Mapping[str, Wish]]
"""For each camera, what each web process wants to see of it."""


@dataclass
class Outcome:
    replies: list[tuple[str, Message]] = field(default_factory=list)
    face_counts: dict[str, int] = field(default_factory=dict)

    def answer(self, frame: FrameMessage, text: str) -> None:
        answer: Message = {
            "kind": "answer",
            "stream": frame["stream"],
            "number": frame["number"],
            "text": text,
        }
        self.replies.append((frame["reply_to"], answer))


@dataclass
class _Camera:
    tracker: Tracker
    log: TrackLog
    viewed_at: float = 0.0
    detailed_at: float = 0.0


class Trackers:
    def __init__(self, engine: Engine, report: Callable[[list[TrackReport]], None]) -> None:
        self._engine = engine
        self._report = report
        self._gallery = Gallery.empty(engine.stamp)
        self._embedding = ThreadPoolExecutor(1, "embedding")
        self._decoding = ThreadPoolExecutor(thread_name_prefix="decoding")
        self._cameras: dict[str, _Camera] = {}

    def use(self, gallery: Gallery) -> None:
        self._gallery = gallery
        for camera in self._cameras.values():
            camera.tracker.gallery = gallery

    def process(self, messages: Sequence[FrameMessage], wishes: Wishes) -> Outcome:
        """Track one frame each of several streams."""
        outcome = Outcome()
        batch = []
        each = self._decoding.map if len(messages) > _MOST_DECODED_ALONE else map
        for message, frame in zip(messages, each(_decode, messages), strict=True):
            if isinstance(frame, Frame):
                batch.append((message, frame))
            else:
                outcome.answer(message, protocol.refusal(message["time"], "bad_frame", str(frame)))
        if batch:
            self._track(batch, wishes, outcome)
        return outcome

    def report_running(self) -> None:
        for camera in self._cameras.values():
            self._report(camera.log.report(camera.tracker.running(), have_ended=False))

    def close(self, stream: str) -> None:
        if camera := self._cameras.pop(stream, None):
            self._report(camera.log.close(camera.tracker.finish()))

    def _camera(self, message: FrameMessage) -> _Camera:
        stream = message["stream"]
        if stream not in self._cameras:
            tracker = Tracker(self._engine, self._gallery, embed_on=self._embedding)
            self._cameras[stream] = _Camera(tracker, TrackLog(message["camera"]))
        return self._cameras[stream]

    def _track(
        self, batch: list[tuple[FrameMessage, Frame]], wishes: Wishes, outcome: Outcome
    ) -> None:
        try:
            results = update_together([(self._camera(m).tracker, frame) for m, frame in batch])
        except Exception:
            self._contain_failure(batch, wishes, outcome)
            return
        for (message, frame), result in zip(batch, results, strict=True):
            camera = self._camera(message)
            text = protocol.answer(message["time"], result.faces, with_names=message["with_names"])
            outcome.answer(message, text)
            outcome.face_counts[message["stream"]] = len(result.faces)
            self._report(camera.log.note(result, message["received"]))
            watchers = wishes.get(message["camera"])
            if watchers and time.monotonic() - camera.viewed_at >= _VIEW_SECONDS:
                data = self._view(camera, message, frame, result, list(watchers.values()))
                view: Message = {"kind": "view", "camera": message["camera"], "data": data}
                outcome.replies += [(address, view) for address in watchers]

    def _contain_failure(
        self, batch: list[tuple[FrameMessage, Frame]], wishes: Wishes, outcome: Outcome
    ) -> None:
        """Find the frame that broke its batch, so that only its own camera starts afresh."""
        if len(batch) > 1:
            for one in batch:
                self._track([one], wishes, outcome)
            return
        message = batch[0][0]
        logger.exception("A frame of camera %d could not be tracked.", message["camera"])
        detail = "The frame could not be tracked. The tracker's log has the details."
        outcome.answer(message, protocol.refusal(message["time"], "failed", detail))
        self.close(message["stream"])

    def _view(
        self,
        camera: _Camera,
        message: FrameMessage,
        frame: Frame,
        result: FrameResult,
        wishes: list[Wish],
    ) -> bytes:
        camera.viewed_at = time.monotonic()
        extras: protocol.Json = {}
        if any(wish["motion"] for wish in wishes):
            motion = camera.tracker.motion_image()
            extras["motion"] = None if motion is None else protocol.data_url(motion)
        if tracks := {track for wish in wishes for track in wish["tracks"]}:
            extras["details"] = self._details(camera, tracks)
        size = frame.width, frame.height
        return protocol.pack_view(
            message["time"], size, result.faces, result.bodies, extras, message["jpeg"]
        )

    def _details(self, camera: _Camera, tracks: set[int]) -> dict[int, protocol.Json | None]:
        """None for a track that is not running. Empty between refreshes."""
        if time.monotonic() - camera.detailed_at < _DETAIL_SECONDS:
            return {}
        camera.detailed_at = time.monotonic()
        details = {track: camera.tracker.inspect(track) for track in tracks}
        return {
            track: protocol.track_detail(detail) if detail else None
            for track, detail in details.items()
        }


def _decode(message: FrameMessage) -> Frame | MediaError:
    try:
        return frame_from_jpeg(message["jpeg"], message["time"])
    except MediaError as error:
        return error

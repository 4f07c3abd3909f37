"""In a recording, a new track is followed back to where its face came into view."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tracking.backend import Backend
from tracking.frames import Frame
from tracking.pipeline.association import TOUCHING, cover
from tracking.pipeline.batch import align, take_templates
from tracking.pipeline.track import GOOD_FIT, Track
from tracking.results import Face, FrameResult

LONGEST_S = 0.35
HELD_PIXELS = 24_000_000

Step = tuple[Frame, FrameResult]


def with_hindsight(backend: Backend, steps: Iterable[Step]) -> Iterator[FrameResult]:
    """The same results, held back for a moment so that earlier faces can be added to them."""
    held: deque[Step] = deque()
    newest_track = 0
    for frame, result in steps:
        # A split's successor has a past already, and it is someone else's.
        successors = {split.successor for split in result.splits}
        for face in result.faces:
            if held and face.track > newest_track and face.track not in successors:
                _follow_back(backend, face, frame, reversed(held))
        newest_track = max([newest_track, *successors, *(face.track for face in result.faces)])
        held.append((frame, result))
        while len(held) > 1 and (
            frame.time - held[0][0].time > LONGEST_S or len(held) * frame.luma.size > HELD_PIXELS
        ):
            yield held.popleft()[1]
    for _, result in held:
        yield result


def _follow_back(backend: Backend, face: Face, found_in: Frame, earlier: Iterable[Step]) -> None:
    """Stops at any sign that the face was hidden, or someone else's."""
    track = Track(found_in.time, face.box)
    track.detected(found_in.time, face.box, face.landmarks, 1.0, sure=True)
    take_templates(backend, [(track, found_in)])
    speed = 0j
    for frame, result in earlier:
        before = track.centre
        track.centre += speed
        align(backend, [(track, frame)])
        speed, box = track.centre - before, track.box
        crowded = any(cover(other.box, box) > TOUCHING for other in result.faces)
        inside = 0 <= track.centre.real < frame.width and 0 <= track.centre.imag < frame.height
        if track.fit < GOOD_FIT or track.jolted or crowded or not inside:
            return
        result.faces.append(replace(face, box=box, landmarks=track.landmarks))

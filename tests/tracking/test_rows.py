import io

import numpy as np

from tracking import rows
from tracking.results import Split
from tracking.rows import RowFile, presences


def stored(tracks_by_frame):
    file = RowFile(io.BytesIO())
    file.extend(
        (frame, frame / 10, track, 0, 0, 0)
        for frame, tracks in enumerate(tracks_by_frame)
        for track in tracks
    )
    return file


def test_any_stretch_of_time_reads_as_it_was_written(monkeypatch):
    monkeypatch.setattr(rows, "CHUNK_ROWS", 7)
    random = np.random.default_rng(0)
    frames = [np.flatnonzero(random.random(5) < 0.4).tolist() for _ in range(60)]
    file = stored(frames)
    for first, last in np.sort(random.integers(0, 60, (20, 2))).tolist():
        chunks = file.between(first / 10, last / 10)
        found = [row for chunk in chunks for row in chunk[["frame", "track"]].tolist()]
        assert found == [(n, track) for n in range(first, last + 1) for track in frames[n]]


def test_a_split_hands_over_one_tracks_later_rows(monkeypatch):
    monkeypatch.setattr(rows, "CHUNK_ROWS", 3)
    file = stored([[1], [1], [1, 2], [], [1, 2], [3]])
    file.apply(Split(track=1, successor=3, since=0.2), until=0.5)
    found = {
        track: (seen.first_seen, seen.last_seen, seen.faces, seen.beside - {track})
        for track, seen in presences(file).items()
    }
    assert found == {1: (0, 0.1, 2, set()), 2: (0.2, 0.4, 2, {3}), 3: (0.2, 0.5, 3, {2})}

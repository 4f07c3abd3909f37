"""Pose outside the studio, its cost, and its manifolds: python -m benchmarks.pose DATA MODELS

`python -m benchmarks.compare` has the error on the pose suite.
"""

import argparse
import time
import timeit
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from tracking.analysis import analyze
from tracking.arrays import Floats, Image
from tracking.engines import Engine, load_engine
from tracking.frames import Frame
from tracking.identity.gallery import Gallery
from tracking.media import open_footage
from tracking.pose.eigenspace import Eigenspace, bend
from tracking.pose.generic import generic_atlas, shipped_turn, turning_fan
from tracking.pose.turns import Representation, Turn, cut_heads
from tracking.rows import Rows
from tracking.training.datasets import is_held_out, read_picture
from tracking.training.pose.heads import LONDON_YAWS, SUITE_PEOPLE


def main_face(engine: Engine, picture: Image) -> Rows:
    """The widest face's row, as `analyze` gives it for a photo; or no row."""
    rows = analyze(engine, Gallery.empty(engine.stamp), [Frame.from_bgr(picture)]).rows
    return rows[np.argsort(rows["box"][:, 2])[-1:]]


def poses_of(engine: Engine, pictures: Iterable[Image]) -> Floats:
    """Yaw, pitch and roll in each picture, or NaN."""
    faces = (main_face(engine, picture) for picture in pictures)
    return np.array([face["pose"][0] if len(face) else [np.nan] * 3 for face in faces])


def london(data: Path) -> list[tuple[str, list[Path]]]:
    """Each person with each expression, and their five views by rising yaw."""
    folder = data / "faces/london"
    return [
        (
            f"london/{person}",
            [next(folder.glob(f"{look}_{view}/{person}_*")) for view in LONDON_YAWS],
        )
        for person in sorted(path.stem[:3] for path in folder.glob("neutral_front/*.jpg"))
        for look in ("neutral", "smiling")
    ]


def in_order(yaws: Floats) -> NDArray[np.bool_]:
    """For each row of five views: the yaws rise, and the turned views have the right sign."""
    return np.asarray((np.diff(yaws) > 0).all(1) & (yaws[:, 1] < 0) & (yaws[:, 3] > 0))


def stranger_turns(engine: Engine, data: Path) -> list[Turn]:
    """The level series of the two Pointing'04 people whom no training has seen."""
    turns = []
    for person in SUITE_PEOPLE:
        for series in "12":
            paths = sorted((data / "faces" / person).glob(f"person??{series}??+0[+-]*.jpg"))
            pictures = list(map(read_picture, paths))
            rows = np.concatenate([main_face(engine, picture) for picture in pictures])
            frames = list(map(Frame.from_bgr, pictures))
            heads = cut_heads(frames, rows["box"], np.radians(rows["pose"][:, 2]))
            turns.append(Turn.from_heads(heads, np.array([p.stem[13:] for p in paths], np.float32)))
    return turns


def report_london(engine: Engine, data: Path) -> None:
    people, views = zip(*london(data), strict=True)
    paths = [path for five in views for path in five]
    yaws = poses_of(engine, map(read_picture, paths))[:, 0].reshape(-1, 5)
    right = in_order(yaws).reshape(-1, 2).all(1)
    unseen = np.array([is_held_out(person) for person in people[::2]])
    print(
        f"  London, all ten pictures in order: {right.sum()} of {len(right)} people,"
        f" and {right[unseen].sum()} of the {unseen.sum()} outside the training;"
        f" no face in {np.isnan(yaws).sum()} pictures; mean yaws {np.nanmean(yaws, 0).round()}"
    )
    mirrored = poses_of(engine, (cv2.flip(read_picture(path), 1) for path in paths[::3]))[:, 0]
    gaps = np.abs(yaws.ravel()[::3] + mirrored)
    print(
        f"  London, mirrored: off by {np.nanmean(gaps):.1f}° on average, {np.nanmax(gaps):.1f}° at"
        f" most, and within 3° in {np.mean(gaps <= 3):.1%} of {len(gaps)} pictures"
    )


def report_frontal(engine: Engine, video: Path) -> None:
    """A face counts as frontal where its nose lies midway between its eyes and mouth corners."""
    with open_footage(video) as footage:
        rows = analyze(engine, Gallery.empty(engine.stamp), footage).rows
    points = rows["landmarks"][..., 0] + 1j * rows["landmarks"][..., 1]
    aside = (points[:, 2] - points[:, [0, 1, 3, 4]].mean(1)) / (points[:, 1] - points[:, 0])
    yaws, pitches, _ = rows["pose"][np.abs(aside.real) < 0.05].T
    print(
        f"  {video.stem}, {len(yaws)} frontal faces: mean yaw {yaws.mean():.1f}°,"
        f" {np.abs(yaws).mean():.1f}° from zero on average; mean pitch {pitches.mean():.1f}°"
    )


def report_cost(engine: Engine, picture: Image) -> None:
    face, frame = main_face(engine, picture), Frame.from_bgr(picture)
    for count in (1, 16):
        faces = [frame] * count, face["box"].repeat(count, 0), face["landmarks"].repeat(count, 0)
        timer = timeit.Timer(lambda at=faces: engine.pose.estimate(*at), timer=time.thread_time)
        print(f"{count} at once: {min(timer.repeat(5, 200)) / 200 / count * 1000:.3f} ms a face")


def report_manifolds(strangers: Sequence[Turn]) -> None:
    generic, rows = generic_atlas(), {}
    for kind in Representation:
        space = generic.spaces[kind]
        placed = [(turn, space.place(turn.vectors[kind])) for turn in strangers]
        own = [bend(turn.yaws, Eigenspace.of(turn, kind).points) for turn in strangers]
        rows[kind] = {
            "Bend of the mean sequence": bend(generic.yaws, space.points),
            "Bend of a stranger's sequence in the generic space": np.mean(
                [bend(turn.yaws, place.points) for turn, place in placed]
            ),
            "Bend of a stranger's sequence in its own space": np.mean(own),
            "Variance in three components": space.explained[:3].sum(),
            "Strangers' yaw error from the place on the curve, degrees": np.mean(
                [np.abs(place.yaws - turn.yaws) for turn, place in placed]
            ),
            "Distance of strangers": np.mean([place.distances for _, place in placed]),
            "Distance of London's mean faces": space.place(
                shipped_turn("london").vectors[kind]
            ).distances.mean(),
            "Distance of the fan": space.place(turning_fan().vectors[kind]).distances.mean(),
        }
    print("| | Intensity | Gabor | Intensity ÷ Gabor |\n|---|---|---|---|")
    for name, intensity in rows[Representation.INTENSITY].items():
        gabor = rows[Representation.GABOR][name]
        print(f"| {name} | {intensity:.3f} | {gabor:.3f} | {intensity / gabor:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", type=Path)
    parser.add_argument("--engines", nargs="*", default=["neural", "builtin"])
    options = parser.parse_args()
    cv2.setNumThreads(1)
    threadpool_limits(1)
    neural = load_engine("neural", options.models, "cpu")
    report_cost(neural, read_picture(london(options.data)[0][1][2]))
    report_manifolds(stranger_turns(neural, options.data))
    for name in options.engines:
        print(name)
        engine = load_engine(name, options.models, "cpu")
        report_london(engine, options.data)
        for clip in ("desk", "portal"):
            report_frontal(engine, options.data / f"suites/speed/inputs/{clip}.mp4")


if __name__ == "__main__":
    main()

"""One photo each on Yale B, by the light's angle:

python -m benchmarks.identity_lighting DATA MODELS

All 28 people are enrolled under frontal light. A person's other pictures are ranked by a lighting
subspace that was learnt without them, in four folds.
"""

import re

import numpy as np

from benchmarks.identity import print_table
from tracking.alignment.face_model import PATCH_SIZE, inner_faces
from tracking.alignment.model import standardised
from tracking.arrays import Floats
from tracking.backend import CPU
from tracking.engines import load_engine
from tracking.frames import Frame
from tracking.geometry import warps_from_landmarks
from tracking.identity.embedder import unit
from tracking.training.datasets import LabelledFace, Sources, labelled_faces
from tracking.training.face_model import learn_subspaces, yale_faces

FOLDS = 4
# Georghiades's subsets, by the angle between the light and the camera.
LARGEST_ANGLES = (12, 25, 50, 77, 180)


def light_of(face: LabelledFace) -> tuple[int, int] | None:
    found = re.search(r"A([+-]\d+)E([+-]\d+)", face.path.stem)
    return (int(found[1]), int(found[2])) if found else None


def patches_of(faces: list[LabelledFace]) -> Floats:
    frames = [Frame.from_bgr(face.image()) for face in faces]
    warps = inner_faces(warps_from_landmarks(np.array([face.landmarks for face in faces])))
    return np.asarray(standardised(CPU, CPU.sample(frames, warps, PATCH_SIZE))[..., 0])


def main() -> None:
    sources = Sources.from_arguments(Sources.parser(__doc__).parse_args())
    faces = [face for face in yale_faces(sources) if light_of(face)]
    lights = np.array([light_of(face) for face in faces])
    people = np.unique([face.person for face in faces], return_inverse=True)[1]
    frontal = ~lights.any(axis=1)
    angles = np.degrees(np.arccos(np.cos(np.radians(lights)).prod(axis=1)))
    subsets = np.where(frontal, -1, np.digitize(angles.round(), LARGEST_ANGLES, right=True))

    def ranked_first(vectors: Floats) -> Floats:
        return people[frontal][(unit(vectors) @ unit(vectors[frontal]).T).argmax(axis=1)] == people

    def row(name: str, right: Floats, among: Floats | bool = True) -> list[object]:
        chosen = ((subsets == subset) & among for subset in range(len(LARGEST_ANGLES)))
        return [name, *(f"{right[each].mean():.2f}" for each in chosen)]

    patches, portraits = patches_of(faces), patches_of(labelled_faces(sources, "congress"))
    with_lighting = np.zeros(len(faces), bool)
    for fold in range(FOLDS):
        left_out = people % FOLDS == fold
        under = ((lights == light).all(axis=1) & ~left_out for light in np.unique(lights, axis=0))
        model = learn_subspaces(np.array([patches[each].mean(axis=0) for each in under]), portraits)
        right = ranked_first((patches - model.mean) @ model.identity.T / model.identity_spread)
        with_lighting[left_out] = right[left_out]
    _, spread, directions = np.linalg.svd(portraits - model.mean, full_matrices=False)
    kept = len(model.identity)
    without = ranked_first((patches - model.mean) @ directions[:kept].T / spread[:kept])
    rows = [
        row("identity subspace alone", without),
        row("with the lighting subspace", with_lighting),
    ]

    held_out = np.array([face.held_out for face in faces])
    for name, among in (("builtin", held_out), ("neural", True)):
        embed = load_engine(name, sources.models, "cpu").embedder.embed
        vectors = np.array([embed(face.crop()[None])[0] for face in faces])
        count = len(set(people[np.broadcast_to(among, people.shape)]))
        rows.append(row(f"`{name}`, {count} people", ranked_first(vectors), among))
    print_table(["Light up to", *(f"{angle}°" for angle in LARGEST_ANGLES[:-1]), "beyond"], rows)


if __name__ == "__main__":
    main()

"""Train the face model: python -m tracking.training.face_model DATA MODELS"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from tracking.alignment.face_model import PATCH_SIZE, FaceModel, Subspaces, inner_faces
from tracking.alignment.model import standardised
from tracking.arrays import Floats
from tracking.backend import CPU
from tracking.frames import Frame
from tracking.geometry import warps_from_landmarks
from tracking.training.datasets import LabelledFace, Sources, labelled_faces

LIGHTING_DIRECTIONS = 9
IDENTITY_DIRECTIONS = 66
REALIGNMENTS = 2


def learn_subspaces(light_means: Floats, portraits: Floats) -> Subspaces:
    """From one mean face for each light, and one frontal face for each person, as rows."""
    mean = portraits.mean(axis=0)
    # Centred on the portraits, so that what sets Yale's camera apart counts as light too.
    lighting = np.linalg.svd(light_means - mean, full_matrices=False).Vh[:LIGHTING_DIRECTIONS]
    unlit = portraits - mean
    unlit -= unlit @ lighting.T @ lighting
    _, strengths, directions = np.linalg.svd(unlit, full_matrices=False)
    spread = strengths[:IDENTITY_DIRECTIONS] / len(portraits) ** 0.5
    return Subspaces(mean, lighting, directions[:IDENTITY_DIRECTIONS], spread)


def yale_faces(sources: Sources) -> list[LabelledFace]:
    """All of Yale B. Its crops are aligned, so a person's best-lit landmarks serve every light."""
    by_person = defaultdict(list)
    for face in labelled_faces(sources, "yaleb"):
        by_person[face.person].append(face)
    faces = []
    for found in by_person.values():
        clearest = sorted(found, key=lambda face: -face.score)[:10]
        landmarks = np.median([face.landmarks for face in clearest], axis=0)
        paths = sorted(found[0].path.parent.glob("*.jpg"))
        faces += [replace(clearest[0], path=path, landmarks=landmarks) for path in paths]
    return faces


def train(sources: Sources) -> Subspaces:
    by_light = defaultdict(list)
    for face in yale_faces(sources):
        if not face.held_out:
            by_light[face.path.stem.partition("_P00")[2]].append(face)
    light_means = np.array([_patches(faces).mean(axis=0) for faces in by_light.values()])
    light_means = _with_mirror_images(standardised(CPU, light_means)[..., 0])

    london = [
        face for face in labelled_faces(sources, "london") if "front" in face.path.parent.name
    ]
    portraits = [face for face in labelled_faces(sources, "congress") + london if not face.held_out]
    patches = standardised(CPU, _patches(portraits))[..., 0]
    for _ in range(REALIGNMENTS):
        # Five landmarks leave misalignment that would otherwise be learnt as identity.
        model = FaceModel(learn_subspaces(light_means, _with_mirror_images(patches)))
        patches = model.fit(*_frames_and_warps(portraits)).rectified
    return learn_subspaces(light_means, _with_mirror_images(patches))


def _frames_and_warps(faces: list[LabelledFace]) -> tuple[list[Frame], Floats]:
    warps = warps_from_landmarks(np.array([face.landmarks for face in faces]))
    return [Frame.from_bgr(face.image()) for face in faces], warps


def _patches(faces: list[LabelledFace]) -> Floats:
    frames, warps = _frames_and_warps(faces)
    return np.asarray(CPU.sample(frames, inner_faces(warps), PATCH_SIZE))


def _with_mirror_images(rows: Floats) -> Floats:
    mirrored = rows.reshape(-1, PATCH_SIZE, PATCH_SIZE)[..., ::-1]
    return np.vstack([rows, mirrored.reshape(rows.shape)])


if __name__ == "__main__":
    train(Sources.from_arguments(Sources.parser(__doc__).parse_args())).save()

"""Faces for the embedder to learn from: new people made of real ones, and poor views of them."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial import KDTree

from tracking.arrays import Floats, Image
from tracking.geometry import CROP_SIZE, crop_face, shrink, warp_patch, warps_from_landmarks
from tracking.identity.network import SIDE
from tracking.training.datasets import LabelledFace

PARTNERS = 400


def smooth_field(rng: np.random.Generator, cells: int, size: int, channels: int = 1) -> Floats:
    """Gaussian noise that varies over `size / cells` pixels."""
    coarse = rng.standard_normal((cells, cells, channels), np.float32)
    return np.asarray(cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC), np.float32)


class Inventor:
    """Makes people who do not exist: blends and part swaps of faces in like poses, reshaped."""

    def __init__(self, faces: Sequence[LabelledFace], crops: Image) -> None:
        landmarks = np.array([face.landmarks for face in faces])
        warps = warps_from_landmarks(landmarks)
        offsets = (landmarks - warps[:, None, 2:]) @ (1, 1j)
        shapes = offsets / (warps[:, :2] @ (1, 1j))[:, None]
        mirrored = -shapes[:, [1, 0, 2, 4, 3]].conj()
        self._crops = np.concatenate([crops, crops[:, :, ::-1]])
        shapes = np.concatenate([shapes, mirrored])
        self._shapes = np.hstack([shapes.real, shapes.imag])
        self._by_shape = KDTree(self._shapes)
        self._grid = np.dstack(np.meshgrid(*[np.arange(CROP_SIZE, dtype=np.float32)] * 2))

    def invent(self, rng: np.random.Generator) -> Image:
        first = rng.integers(len(self._crops))
        face = self._crops[first].astype(np.float32)
        partners = self._by_shape.query(self._shapes[first], PARTNERS)[1]
        for _ in range(rng.choice(3, p=(0.15, 0.55, 0.3))):
            face = _mixed(rng, face, self._crops[rng.choice(partners)].astype(np.float32))
        # Faces are nearly symmetric, so most of a change of shape is too.
        flow = smooth_field(rng, int(rng.integers(4, 9)), CROP_SIZE, 2)
        flow = flow + rng.uniform(0.6, 1) * flow[:, ::-1] * np.array((-1, 1), np.float32)
        places = self._grid + flow * rng.uniform(0.3, 1.2)
        warped = cv2.remap(face, places, None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
        return np.asarray(np.clip(warped, 0, 255), np.uint8)


def _mixed(rng: np.random.Generator, face: Floats, other: Floats) -> Floats:
    """Somewhere between an even blend and a swap of symmetric parts, with no seam in tone."""
    field = smooth_field(rng, int(rng.integers(3, 7)), CROP_SIZE)
    field = field + field[:, ::-1]
    field -= np.median(field[36:100:4, 32:80:4])
    share = np.clip(0.5 + field * rng.choice((0.1, 0.6, 1.5)), 0, 1)[..., None]
    tone, other_tone = (cv2.blur(cv2.blur(x, (21, 21)), (21, 21)) + 8 for x in (face, other))
    detail = (1 - share) * (face / tone - 1) + share * (other / other_tone - 1)
    # Averaging two faces flattens them; this gives back part of the contrast.
    detail /= (share**2 + (1 - share) ** 2) ** 0.2
    return np.asarray((1 + detail) * (tone + rng.uniform(0, 0.5) * (other_tone - tone)), np.float32)


def lighting_ratios(yale: Sequence[LabelledFace]) -> Floats:
    """How each of Yale B's lights shades the average face, against frontal light: (n, 56, 56)."""
    warp = warps_from_landmarks(np.median([face.landmarks for face in yale], axis=0))
    by_light = defaultdict(list)
    for face in yale:
        by_light[face.path.stem[-9:]].append(crop_face(face.image(), warp, SIDE)[..., 0])
    means = {light: np.mean(crops, 0) + 10 for light, crops in by_light.items() if len(crops) > 9}
    ratios = np.array([cv2.blur(mean / means["A+000E+00"], (3, 3)) for mean in means.values()])
    return np.asarray(ratios / ratios.mean((1, 2), keepdims=True), np.float32)


class Spoiler:
    """What a detector, a room and a cheap camera do to a face. None of it changes who it is."""

    def __init__(self, ratios: Floats, rng: np.random.Generator) -> None:
        self._ratios = ratios
        self._rng = rng
        self._noise = rng.standard_normal((512, SIDE, SIDE), np.float32)
        self._shades = np.array([smooth_field(rng, 3, SIDE) for _ in range(512)])

    def spoil(self, faces: Image) -> Floats:
        """Grey crops (n, 112, 112) as views (n, 56, 56)."""
        rng, count = self._rng, len(faces)

        def sometimes(share: float, low: float, high: float) -> Floats:
            amounts = rng.uniform(low, high, count) * (rng.random(count) < share)
            return amounts.astype(np.float32)[:, None, None]

        jitter = rng.normal(0, (0.035, 0.035, 0.016, 0.016), (count, 4))
        warps = CROP_SIZE * (jitter * rng.uniform(0.3, 1.3, (count, 1)) + (1, 0, 0.5, 0.5))
        views: Floats = np.array(
            [self._filmed(face, warp) for face, warp in zip(faces, warps, strict=True)], np.float32
        )
        views = 255 * (views / 255) ** np.exp(sometimes(0.6, -0.45, 0.45))
        views *= 1 + sometimes(0.35, 0.2, 0.9) * (rng.choice(self._ratios, count) - 1)
        views *= np.exp(sometimes(0.4, 0, 0.25) * rng.choice(self._shades, count))
        views *= np.exp(sometimes(0.3, -1, 0.3))
        views += sometimes(0.3, 0, 4) * rng.choice(self._noise, count)
        return np.clip(views, 0, 255)

    def _filmed(self, face: Image, warp: Floats) -> Image:
        rng = self._rng
        view = warp_patch(face, warp, CROP_SIZE)
        chance = rng.random(4)
        if chance[0] < 0.25:
            side = int(rng.integers(24, 72))
            small = cv2.resize(view, (side, side), interpolation=cv2.INTER_AREA)
            if chance[1] < 0.5:
                quality = (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90)))
                jpeg = cv2.imencode(".jpg", small, quality)[1]
                small = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
            view = np.asarray(cv2.resize(small, view.shape), np.uint8)
        elif chance[0] < 0.32:
            view = np.asarray(cv2.blur(view, rng.choice((1, 3, 5), 2).tolist()), np.uint8)
        if chance[2] < 0.08:  # a hand, a cup, a fringe
            x, y, w, h = *rng.integers(0, 96, 2), *rng.integers(12, 36, 2)
            view[y : y + h, x : x + w] = rng.integers(256)
        if chance[3] < 0.08:  # the picture's edge, which crops replicate
            left, right = rng.integers(1, 18, 2)
            view[:, :left], view[:, -right:] = view[:, left, None], view[:, -right, None]
        return shrink(view, CROP_SIZE // SIDE)

"""Made-up training pictures: heads pasted on backdrops, then covered, lit and degraded."""

import cmath
import math
import random
import string

import cv2
import numpy as np

from tracking.arrays import Floats, Image
from tracking.training.detector_material import CUTOUT_CONTEXT, MATTE_SIZE, Cutout, Material

HEAD_SHARES = {"lfw": 50, "congress": 11, "london": 18, "pointing04": 15, "video": 6}
BACKDROP_SHARES = {"scenes": 60, "bodies": 12, "close-ups": 6, "video": 12, "print": 10}
SMALLEST_FACE, LARGEST_FACE = 13.0, 80.0
MOST_FACES = 5
MIRRORED_LANDMARKS = [1, 0, 2, 4, 3]


class Painter:
    """Draws a new picture at each call. Points are complex numbers, x + iy."""

    def __init__(self, material: Material, seed: int) -> None:
        self._random, self._arrays = random.Random(seed), np.random.default_rng(seed)
        self._heads = material.heads
        self._backdrops = material.backdrops | {"print": [self._print() for _ in range(200)]}
        self._lights = [self._light() for _ in range(512)]
        self._ovals = [self._oval() for _ in range(128)]
        self._noise = self._arrays.standard_normal((640, 640), np.float32)

    def with_faces(self, side: int) -> tuple[Image, Floats]:
        """A picture, and seven points (n, 7, 2) a face: two box corners, then the landmarks."""
        picture = self._backdrop(side).astype(np.float32)
        free = np.ones(picture.shape, np.uint8)
        blur = self._between(0.4, 2.2) if self._chance(0.4) else 0
        smallest = max(SMALLEST_FACE, 15 * blur)
        wanted = sorted(self._between(smallest, LARGEST_FACE) for _ in range(MOST_FACES))
        taken: list[tuple[complex, float]] = []
        faces = []
        for size in reversed(wanted):
            centre = self._room_for(size, side, taken)
            if centre is None:
                continue
            taken.append((centre, size))
            behind = picture.copy()
            if self._chance(0.12):
                self._paste_decoy(behind, centre, size)
            else:
                faces.append(self._paste_face(behind, centre, size))
            cv2.copyTo(behind, free, picture)
            cv2.circle(free, _pixel(centre), int(0.6 * size), 0, -1)
        points = np.array(faces, np.complex64).view(np.float32).reshape(-1, 7, 2)
        return self._degraded(picture, blur), points

    def without_faces(self, side: int) -> Image:
        blur = self._between(0.4, 2.2) if self._chance(0.3) else 0
        return self._degraded(self._backdrop(side).astype(np.float32), blur)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _between(self, low: float, high: float) -> float:
        """Evenly spread on a logarithmic scale."""
        return low * math.pow(high / low, self._random.random())

    def _point(self, low: float, high: float) -> complex:
        return complex(self._random.uniform(low, high), self._random.uniform(low, high))

    def _kind(self, available: list[str], shares: dict[str, int]) -> str:
        return self._random.choices(available, [shares[kind] for kind in available])[0]

    def _head(self) -> Cutout:
        return self._random.choice(self._heads[self._kind(list(self._heads), HEAD_SHARES)])

    def _room_for(
        self, size: float, side: int, taken: list[tuple[complex, float]]
    ) -> complex | None:
        for _ in range(6):
            centre = self._point(0.28 * size, side - 0.28 * size)
            if all(abs(centre - other) > 0.6 * (size + reach) for other, reach in taken):
                return centre
        return None

    def _backdrop(self, side: int) -> Image:
        kind = self._kind(list(self._backdrops), BACKDROP_SHARES)
        source = self._random.choice(self._backdrops[kind])
        # A close-up's face is so large that only an eye or an ear fits the network's view.
        step = self._between(0.25, 0.5) if kind == "close-ups" else self._between(0.5, 3.5)
        if kind == "scenes" and self._chance(0.12):  # out of focus
            source = np.asarray(cv2.resize(source, None, fx=0.25, fy=0.25), np.uint8)
            source, step = np.asarray(cv2.blur(source, (2, 2)), np.uint8), self._between(0.1, 0.3)
        if step > 1.6:
            source, step = np.asarray(cv2.resize(source, None, fx=0.5, fy=0.5), np.uint8), step / 2
        angle = self._random.uniform(0, math.tau) if self._chance(0.35) else 0
        across = cmath.rect(step, angle + self._random.gauss(0, 0.08))
        down = across * 1j * self._between(0.75, 1.33)
        across *= self._random.choice((1, -1))
        middle = self._point(0.1, 0.9)
        corner = complex(middle.real * source.shape[1], middle.imag * source.shape[0])
        corner -= (across + down) * side / 2
        matrix = _matrix(across, down, corner)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        # Mirrored edges would make symmetric patterns, many of them true likenesses of a face.
        drawn = cv2.warpAffine(source, matrix, (side, side), None, flags, cv2.BORDER_WRAP)
        return np.asarray(255 - drawn if self._chance(0.15) else drawn, np.uint8)

    def _paste_face(self, picture: Floats, centre: complex, size: float) -> list[complex]:
        head = self._head()
        roll = self._random.uniform(-1, 1) if self._chance(0.18) else self._random.gauss(0, 0.15)
        turn, stretch, mirror = cmath.rect(size, roll), self._between(0.92, 1.09), self._chance(0.5)
        across, down = turn * stretch * (-1 if mirror else 1), turn * 1j / stretch
        self._paste(picture, head, head.levels[(size < 38) + (size < 19)], centre, across, down)
        marks = [centre + x * across + y * down for x, y in head.landmarks.tolist()]
        marks = [marks[index] for index in MIRRORED_LANDMARKS] if mirror else marks
        if self._chance(0.4 if size > 22 else 0.15):
            self._cover(picture, centre, turn, marks)
            if size > 28 and self._chance(0.2):
                self._cover(picture, centre, turn, marks)
        # The upright box around the face's tilted oval.
        wide, tall = across * float(head.sides[0]), down * float(head.sides[1])
        half = complex(math.hypot(wide.real, tall.real), math.hypot(wide.imag, tall.imag)) / 2
        return [centre - half, centre + half, *marks]

    def _paste_decoy(self, picture: Floats, centre: complex, size: float) -> None:
        """No face, so that the marks of pasting are no sign of one. An upturned head counts."""
        head = self._head()
        if self._chance(0.4):
            turn = cmath.rect(size, self._random.uniform(1.55, math.tau - 1.55))
            content = head.levels[(size < 38) + (size < 19)]
        else:
            turn, content = complex(size), self._backdrop(int(CUTOUT_CONTEXT * size))
        self._paste(picture, head, content, centre, turn, turn * 1j)
        if self._chance(0.3):
            marks = [centre + complex(x, y) * turn for x, y in head.landmarks.tolist()]
            self._cover(picture, centre, turn, marks)

    def _paste(
        self,
        picture: Floats,
        head: Cutout,
        content: Image,
        centre: complex,
        across: complex,
        down: complex,
    ) -> None:
        """Blend `content` in through the head's matte."""
        reach = 1.2 * abs(across)
        left, top = max(int(centre.real - reach), 0), max(int(centre.imag - reach), 0)
        area = np.s_[top : int(centre.imag + reach), left : int(centre.real + reach)]
        target = picture[area]

        def placed(layer: Image | Floats) -> Floats:
            step = CUTOUT_CONTEXT / len(layer)
            corner = centre - complex(left + 0.5, top + 0.5)
            corner -= (across + down) * step * (len(layer) - 1) / 2
            matrix = _matrix(across * step, down * step, corner)
            return np.asarray(cv2.warpAffine(layer, matrix, target.shape[::-1]), np.float32)

        oval = self._random.choice(self._ovals) if self._chance(0.4) else np.float32(1 / 255)
        pasted = placed(content) * self._between(0.55, 1.1)
        if self._chance(0.4):
            pasted *= placed(self._random.choice(self._lights))
        target += (pasted - target) * placed(head.matte * oval)

    def _cover(self, picture: Floats, centre: complex, turn: complex, marks: list[complex]) -> None:
        size, uniform = abs(turn), self._random.uniform
        kind = self._random.choice(
            ("book", "book", "book", "hand", "hand", "hat", "glasses", "mask")
        )
        if kind == "glasses":
            thickness = -1 if self._chance(0.6) else max(int(size / 25), 1)
            lens, shade = (uniform(0.26, 0.36) * size, uniform(0.18, 0.28) * size), uniform(0, 60)
            for eye in marks[:2]:
                outline = ((eye.real, eye.imag), lens, math.degrees(cmath.phase(turn)))
                cv2.ellipse(picture, outline, shade, thickness)
            return
        if kind == "hand":
            skin = float(cv2.getRectSubPix(picture, (3, 3), _pixel(centre)).mean())
            outward = cmath.rect(1, uniform(-0.6, math.pi + 0.6)) * turn
            for finger in (-0.18, -0.06, 0.06, 0.18):
                tip = centre + outward * complex(uniform(0, 0.3), 1.2 * finger)
                wrist = centre + outward * complex(1, finger)
                shade = skin * uniform(0.8, 1.3)
                cv2.line(picture, _pixel(tip), _pixel(wrist), shade, max(int(size / 8), 1))
            return
        if kind == "hat":
            outward, edge, half, depth = -1j * turn, uniform(0.15, 0.4), uniform(0.45, 0.7), 0.5
        elif kind == "mask":
            outward, edge, half, depth = 1j * turn, uniform(0.03, 0.2), uniform(0.3, 0.42), 0.45
        else:
            angle = self._random.choice((0, math.pi / 2, math.pi / 2, math.pi)) + uniform(-0.4, 0.4)
            outward = cmath.rect(1, angle) * turn
            edge, half, depth = uniform(-0.08, 0.25), uniform(0.4, 0.9), uniform(0.5, 1.2)
            # An eye always shows, even in a profile.
            edge = max(edge, min(((eye - centre) / outward).real for eye in marks[:2]) + 0.14)
        corners = [(edge, -half), (edge, half), (edge + depth, half), (edge + depth, -half)]
        polygon = np.array([_pixel(centre + outward * complex(*at)) for at in corners], np.int32)
        if self._chance(0.35):
            cv2.fillConvexPoly(picture, polygon, uniform(0, 255))
        else:
            mask = cv2.fillConvexPoly(np.zeros(picture.shape, np.uint8), polygon, 1)
            np.copyto(picture, self._backdrop(len(picture)), where=mask > 0)

    def _degraded(self, picture: Floats, blur: float) -> Image:
        side, uniform = len(picture), self._random.uniform
        if blur:
            narrow = blur * (uniform(0.2, 1) if self._chance(0.4) else 1)
            picture = np.asarray(cv2.GaussianBlur(picture, (0, 0), blur, None, narrow), np.float32)
        tones = np.linspace(0, 1, 256, dtype=np.float32) ** self._between(0.55, 1.8)
        if self._chance(0.15):
            tones = np.clip((tones - 0.45) * uniform(1.2, 2.2) + 0.45, 0, 1)
        gain = self._between(0.2, 1) if self._chance(0.35) else uniform(0.85, 1.15)
        haze = uniform(0, max(1 - gain, 0)) if self._chance(0.4) else 0
        toned = cv2.LUT(cv2.convertScaleAbs(picture), 255 * (gain * tones + haze))
        x, y = (self._random.randrange(len(self._noise) - side) for _ in range(2))
        grain = self._noise[y : y + side, x : x + side]
        result = cv2.addWeighted(toned, 1, grain, gain * self._between(0.5, 9), 0, dtype=cv2.CV_8U)
        if self._chance(0.3):
            quality = [cv2.IMWRITE_JPEG_QUALITY, int(uniform(25, 85) if gain > 0.5 else 85)]
            return np.asarray(cv2.imdecode(cv2.imencode(".jpg", result, quality)[1], 0), np.uint8)
        return np.asarray(result, np.uint8)

    def _light(self) -> Floats:
        """Uneven light over a head: soft patches, and the edge of a shadow."""
        down, across = np.mgrid[-1:1:32j, -1:1:32j]
        angle = self._random.gauss(0, 0.8) + self._random.choice((0, math.pi))
        distance = across * math.cos(angle) + down * math.sin(angle) + self._random.gauss(0, 0.1)
        shadow = np.tanh(distance / self._between(0.05, 0.6)) * self._random.uniform(0, 0.7)
        patches = cv2.resize(self._arrays.normal(0, 0.2, (7, 7)), (32, 32), None, 0, 0, 2)
        return np.asarray(np.exp(shadow + patches - 0.25), np.float32)

    def _oval(self) -> Floats:
        """A soft outline of a head and neck, scaled to turn a matte into opacity."""
        down, across = (np.indices((MATTE_SIZE, MATTE_SIZE)) / MATTE_SIZE - 0.5) * CUTOUT_CONTEXT
        wide, tall = self._random.uniform(0.52, 0.8), self._random.uniform(0.68, 0.9)
        radius = np.hypot(across / wide, np.where(down < 0, down, down * 0.85) / tall)
        return np.asarray(np.clip((1 - radius) * 8 + 0.5, 0, 1) / 255, np.float32)

    def _print(self) -> Image:
        """A page of text, rings, blots and lines."""
        between, paper = self._random.randrange, self._random.randrange(150, 256)
        page = np.full((320, 320), paper, np.uint8)
        line = between(10, 50)
        for y in range(line, 320, line) if self._chance(0.7) else ():
            text = "".join(self._random.choices(string.printable[:94] + " " * 15, k=60))
            cv2.putText(page, text, (0, y), between(8), line / 30, between(90), between(1, 3))
        for _ in range(between(80) if self._chance(0.6) else 0):
            at, shade = (between(320), between(320)), between(256)
            outline = (at, (between(3, 60), between(3, 60)), between(180))
            cv2.ellipse(page, outline, shade, self._random.choice((-1, 1, 2)))
            cv2.line(page, at, (between(320), between(320)), shade, between(1, 3))
        return page


def _matrix(across: complex, down: complex, corner: complex) -> Floats:
    return np.array([[across.real, down.real, corner.real], [across.imag, down.imag, corner.imag]])


def _pixel(point: complex) -> tuple[int, int]:
    return int(point.real), int(point.imag)

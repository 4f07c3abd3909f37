"""Where one face is, how it moves, and how sure that is. Points are complex numbers, x + iy."""

import cmath
import math

import numpy as np

from tracking.alignment.model import Appearance
from tracking.arrays import Floats
from tracking.results import Box, Pose

CHECK_EVERY_S = 0.3
RECHECK_EVERY_S = 0.09
GOOD_FIT = 0.7
USABLE_FIT = 0.4
# A face that the detector no longer sees is reported for as long as its patch still fits: at
# most this long, and no longer than it had been confirmed for.
LONGEST_UNCONFIRMED_S = 3.0
COAST_S = 0.1
POSE_EVERY_S = 0.06
# A change of pose this large is followed at once. Smaller ones are partly noise.
POSE_JUMP_DEGREES = 10.0


class Track:
    def __init__(self, now: float, box: Floats) -> None:
        x, y, width, height = box.tolist()
        self.centre = complex(x + width / 2, y + height / 2)
        self.turn = complex(math.sqrt(width * height))
        """Its length is the face's size, and its angle the roll since the last detection."""
        self.tallness = math.sqrt(height / width)
        self.velocity = 0j
        self.template: Appearance | None = None
        self.fit = 1.0
        self.earlier_fit = 1.0
        self.visible = True
        self.first_seen = self.last_seen = self.last_detected = self.last_checked = now
        self.last_sure = now
        self.sure_hits = 0
        self.score = 0.0
        self.last_posed = -math.inf
        self._seen_at = self.centre
        self._landmarks = np.zeros(5, np.complex64)
        self._yaw = self._pitch = self._roll = 0.0

    @property
    def size(self) -> float:
        return abs(self.turn)

    @property
    def warp(self) -> tuple[float, float, float, float]:
        return self.turn.real, self.turn.imag, self.centre.real, self.centre.imag

    @property
    def box(self) -> Box:
        width, height = self.size / self.tallness, self.size * self.tallness
        return Box(self.centre.real - width / 2, self.centre.imag - height / 2, width, height)

    @property
    def landmarks(self) -> Floats:
        return (self._landmarks * self.turn + self.centre).view(np.float32).reshape(5, 2)

    @property
    def pose(self) -> Pose:
        return Pose(self._yaw, self._pitch, self._roll + math.degrees(cmath.phase(self.turn)))

    def predict(self, now: float) -> None:
        self.centre = self._seen_at + self.velocity * min(now - self.last_seen, 0.5)

    def aligned(self, warp: list[float], fit: float) -> None:
        self.earlier_fit, self.fit = self.fit, fit
        turn = complex(warp[0], warp[1])
        if fit >= USABLE_FIT and 0.8 < abs(turn) / self.size < 1.25:
            self.turn, self.centre = turn, complex(warp[2], warp[3])
        else:
            self.fit = min(fit, USABLE_FIT / 2)

    def check_is_due(self, now: float) -> bool:
        confirmed = self.last_checked == self.last_detected
        if self.visible and confirmed and self.fit < GOOD_FIT:
            return True
        calm = self.visible and confirmed and self.sure_hits > 1
        return now - self.last_checked >= (CHECK_EVERY_S if calm else RECHECK_EVERY_S)

    def detected(
        self, now: float, box: Floats, landmarks: Floats, score: float, sure: bool
    ) -> None:
        """Correct the track. The template is dropped, to be taken anew from this frame."""
        x, y, width, height = box.tolist()
        following = self.template is not None and self.visible and self.fit >= USABLE_FIT
        trust = (0.7 if sure else 0.4) if following else 1.0
        correction = trust * (complex(x + width / 2, y + height / 2) - self.centre)
        if following:
            self._seen_at += correction  # a correction is no movement
        self._roll = self.pose.roll
        self.centre += correction
        self.turn = complex(self.size + trust * (math.sqrt(width * height) - self.size))
        self.tallness += trust * (math.sqrt(height / width) - self.tallness)
        self._landmarks = (
            landmarks.astype(np.float32).view(np.complex64)[:, 0] - self.centre
        ) / self.turn
        self.template, self.score = None, score
        self.last_detected = self.last_checked = now
        if sure:
            self.last_sure, self.sure_hits = now, self.sure_hits + 1

    def settle(self, now: float) -> None:
        """Decide whether the face shows in this frame, once alignment and detector have spoken."""
        patience = min(LONGEST_UNCONFIRMED_S, 0.15 + self.last_sure - self.first_seen)
        followed = self.visible and self.fit >= USABLE_FIT and now - self.last_detected <= patience
        if not (followed or self.last_detected == now):
            self.visible = self.visible and self.sure_hits > 1 and now - self.last_seen <= COAST_S
            return
        if (elapsed := now - self.last_seen) > 0:
            moved = (self.centre - self._seen_at) / elapsed
            self.velocity += min(elapsed / 0.15, 1) * (moved - self.velocity)
        self.visible, self.last_seen, self._seen_at = True, now, self.centre

    def pose_is_due(self, now: float) -> bool:
        return self.visible and (self.last_detected == now or now - self.last_posed >= POSE_EVERY_S)

    def posed(self, now: float, yaw: float, pitch: float, roll: float) -> None:
        fresh = now - self.last_posed > 4 * POSE_EVERY_S
        change = math.hypot(yaw - self._yaw, pitch - self._pitch)
        follow = 1.0 if fresh else min(0.3 + 0.7 * change / POSE_JUMP_DEGREES, 1.0)
        self._yaw += follow * (yaw - self._yaw)
        self._pitch += follow * (pitch - self._pitch)
        if self.last_detected == now:
            # The alignment measures roll finely but only since the last detection; the landmarks
            # keep it from drifting.
            drift = roll - self._roll
            self._roll += drift if fresh or abs(drift) > POSE_JUMP_DEGREES else 0.4 * drift
        self.last_posed = now

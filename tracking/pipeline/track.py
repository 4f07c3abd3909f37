"""Where one face is, how it moves, and how sure that is. Points are complex numbers, x + iy."""

import cmath
import math
from dataclasses import replace

import numpy as np

from tracking.alignment.template import Templates
from tracking.arrays import Array, Floats
from tracking.geometry import turned
from tracking.motion.kalman import Kalman
from tracking.pose.framing import landmark_rolls
from tracking.results import Box, Pose

EARLY = 0.7
"""The share of its wait after which a face may join the work that is due for another."""
CHECK_EVERY_S = 0.42
STEADY_FIT, STEADY_CHECK_EVERY_S = 0.8, 0.85
"""A track that is a second old and still fits this well needs fewer checks."""
RECHECK_EVERY_S = 0.09
GOOD_FIT = 0.62
USABLE_FIT = 0.4
# A patch that changes this much in one frame, and this many times more than it has lately, may
# show another face.
JOLT_CHANGE, JOLT_SURPRISE = 0.06, 4.0
# A face that the detector no longer sees is reported for as long as its patch still fits: at
# most this long, and no longer than it had been confirmed for.
LONGEST_UNCONFIRMED_S = 3.0
COAST_S = 0.1
# How much one detection may enlarge a face. A window that has grown invites a larger detection.
SURE_GROWTH, WEAK_GROWTH = 0.08, 0.0
# The Kalman filter's variances, in face sizes and seconds.
AGILITY, FIRST_SPEED_VARIANCE, MEASURED_VARIANCE = 2.0, 4.0, 0.03**2
LONGEST_PREDICTION_S = 0.7
ALIGNED_ROLL_WEIGHT, STEEPEST_ROLL = 0.92, 80.0
LEVEL_EVERY_S = 2.5
# The face model is frontal, and has 40 pixels from brows to lips.
SMALLEST_LEVELLED, LEVELLED_YAW = 44, 35.0
POSE_EVERY_S, POSE_CHANGE = 0.095, 0.28
"""A head that turns changes its aligned patch, so pose waits until the patch has moved this far."""
# A change of pose this large is followed at once. Smaller ones are partly noise.
POSE_JUMP_DEGREES = 12.0
POSE_SMOOTHING_S = 0.3


def centre_of(box: Box) -> complex:
    return complex(box.x + box.w / 2, box.y + box.h / 2)


class Track:
    def __init__(self, now: float, box: Box) -> None:
        self.centre = centre_of(box)
        self.turn = complex(math.sqrt(box.w * box.h))
        """Its length is the face's size, and its angle the roll since the last detection."""
        self.template: Templates | None = None
        self.fit = 1.0
        self.patch: Array = None
        """The aligned, standardised patch of the last frame, (1, N, 1)."""
        self.change = 0.0
        """One minus the correlation of this frame's patch with the last one's."""
        self.jolted = False
        self._usual_change = self._unposed = 0.0
        self.visible = True
        self.covered = False
        """Behind another track's face."""
        self.doubted = False
        """Whether it is an open question who the track shows."""
        self.head: complex | None = None
        """Where the motion tracker has this face's body's head."""
        self.first_seen = self.last_seen = self.last_detected = self.last_checked = now
        self.last_sure = now
        self.score = 0.0
        self.unsure_checks = 0
        """How many checks in a row were not sure of the face."""
        self._tallness = math.sqrt(box.h / box.w)
        self._path = Kalman(self.centre, 0j, MEASURED_VARIANCE, 0.0, FIRST_SPEED_VARIANCE)
        self._landmarks = np.zeros(5, np.complex64)
        self._last_posed = self._last_levelled = -math.inf
        self._yaw = self._pitch = self._roll = 0.0

    @property
    def size(self) -> float:
        return abs(self.turn)

    @property
    def warp(self) -> tuple[float, float, float, float]:
        return self.turn.real, self.turn.imag, self.centre.real, self.centre.imag

    @property
    def box(self) -> Box:
        width, height = self.size / self._tallness, self.size * self._tallness
        return Box(self.centre.real - width / 2, self.centre.imag - height / 2, width, height)

    @property
    def landmarks(self) -> Floats:
        points = np.asarray(self._landmarks * self.turn + self.centre, np.complex64)
        return points.view(np.float32).reshape(5, 2)

    @property
    def pose(self) -> Pose:
        return Pose(self._yaw, self._pitch, self._roll + math.degrees(cmath.phase(self.turn)))

    @property
    def confirmed_for(self) -> float:
        """Seconds from the first sure detection to the last. A false one stays near zero."""
        return self.last_sure - self.first_seen

    def predict(self, now: float) -> None:
        self.centre = self._path.ahead(min(now - self.last_seen, LONGEST_PREDICTION_S))
        self.change, self.jolted = 0.0, False

    def aligned(self, warp: list[float], fit: float, change: float) -> None:
        turn, centre = complex(warp[0], warp[1]), complex(warp[2], warp[3])
        if not 0.8 < abs(turn) / self.size < 1.25:
            fit = 0.0
        self.fit, self.change = fit, change
        self._unposed += math.sqrt(change)
        self.jolted = change > max(JOLT_CHANGE, JOLT_SURPRISE * self._usual_change)
        self._usual_change += 0.3 * (min(change, JOLT_CHANGE) - self._usual_change)
        # Whatever covers part of the face drags the fit along, scale and roll most of all.
        if fit >= STEADY_FIT:
            self.turn, self.centre = turn, centre
        elif fit >= GOOD_FIT:
            self.turn, self.centre = self.turn + 0.25 * (turn - self.turn), centre
        elif fit >= USABLE_FIT:
            self.centre += 0.5 * (centre - self.centre)

    def check_is_due(self, now: float, share: float = 1.0) -> bool:
        waited = (now - self.last_checked) / share
        if not self.visible:
            return not self.covered and waited >= max(RECHECK_EVERY_S, (now - self.last_seen) / 5)
        confirmed = self.last_checked == self.last_detected
        if self.jolted or (confirmed and self.fit < GOOD_FIT):
            return True
        calm = confirmed and self.last_sure == self.last_checked > self.first_seen
        if calm and self.fit >= STEADY_FIT and self.confirmed_for > 1 and not self.doubted:
            return waited >= STEADY_CHECK_EVERY_S
        if calm:
            return waited >= CHECK_EVERY_S
        return waited >= RECHECK_EVERY_S * (2 if confirmed and self.confirmed_for else 1)

    def detected(self, now: float, box: Box, landmarks: Floats, score: float, sure: bool) -> None:
        """Correct the track. The template is dropped, to be taken anew from this frame."""
        following = self.template is not None and self.visible and self.fit >= GOOD_FIT
        trust = (0.7 if sure else 0.4) if following else 1.0
        correction = trust * (centre_of(box) - self.centre)
        if following:  # then a correction is no movement
            self._path = replace(self._path, position=self._path.position + correction)
        # Alignment measures roll finely, but only from one detection to the next. The landmarks
        # and the face model keep it from drifting.
        marked = math.degrees(landmark_rolls(landmarks))
        roll = marked + following * ALIGNED_ROLL_WEIGHT * (self.pose.roll - marked)
        self._roll = max(-STEEPEST_ROLL, min(roll, STEEPEST_ROLL))
        if not following:
            self._last_levelled = self._last_posed = -math.inf
        self.centre += correction
        # A weak detection of a covered face often takes in what covers it.
        trust = trust if sure else score**2
        growth = trust * (math.sqrt(box.w * box.h) / self.size - 1)
        if self.visible:
            growth = min(growth, SURE_GROWTH if sure else WEAK_GROWTH)
        self.turn = complex(self.size * (1 + growth))
        self._tallness += trust * (math.sqrt(box.h / box.w) - self._tallness)
        self._place_landmarks(turned(landmarks, self._roll - marked))
        self.template, self.score = None, score
        self.last_detected = self.last_checked = now
        if sure:
            self.last_sure = now

    def settle(self, now: float) -> None:
        """Decide whether the face shows in this frame, once alignment and detector have spoken."""
        in_view = self.visible and not self.covered
        patience = min(LONGEST_UNCONFIRMED_S, 0.15 + self.confirmed_for)
        # A young track's patience is shorter than the wait for its next check.
        trusted = self.last_checked == self.last_detected or now - self.last_detected <= patience
        followed = in_view and self.fit >= USABLE_FIT and trusted
        if followed or self.last_detected == now:
            path = self._path.predicted(now - self.last_seen, AGILITY)
            # A face that slides behind something seems to stop, and would be looked for there.
            if self.last_sure == now or self.fit >= GOOD_FIT:
                path = path.corrected(self.centre, MEASURED_VARIANCE)
            elif self.fit >= USABLE_FIT:
                path = path.corrected(self.centre, 25 * MEASURED_VARIANCE)
            self._path = replace(path, position=self.centre)
            self.visible, self.last_seen = True, now
        else:
            self.visible = in_view and now - self.last_seen <= min(COAST_S, self.confirmed_for)

    def levelling_is_due(self, now: float) -> bool:
        overdue = now - self._last_levelled >= LEVEL_EVERY_S
        fits_model = self.size >= SMALLEST_LEVELLED and abs(self._yaw) < LEVELLED_YAW
        return overdue and self.last_sure == now and fits_model

    def levelled(self, now: float, missing_roll: float) -> None:
        self._roll += missing_roll
        self._place_landmarks(turned(self.landmarks, missing_roll))
        self._last_levelled = now

    def pose_is_due(self, now: float, share: float = 1.0) -> bool:
        waited = now - self._last_posed >= share * POSE_EVERY_S
        return waited and (self._unposed >= share * POSE_CHANGE or self.last_detected == now)

    def posed(self, now: float, yaw: float, pitch: float) -> None:
        change = math.hypot(yaw - self._yaw, pitch - self._pitch)
        follow = min((now - self._last_posed) / POSE_SMOOTHING_S + change / POSE_JUMP_DEGREES, 1.0)
        self._yaw += follow * (yaw - self._yaw)
        self._pitch += follow * (pitch - self._pitch)
        self._last_posed, self._unposed = now, 0.0

    def _place_landmarks(self, landmarks: Floats) -> None:
        self._landmarks = (landmarks.view(np.complex64)[:, 0] - self.centre) / self.turn

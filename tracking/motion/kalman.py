"""A constant-velocity Kalman filter in seconds, for any number of independent coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tracking.arrays import Array


@dataclass(frozen=True, slots=True)
class Kalman:
    """All five arrays have one shape, such as (tracks, 4), and may live on any backend.

    Arguments broadcast against them. An infinite variance leaves that coordinate unmeasured.
    """

    position: Array
    velocity: Array
    position_variance: Array
    covariance: Array
    velocity_variance: Array

    @classmethod
    def started(cls, position: Array, variance: Array, velocity_variance: Array) -> "Kalman":
        """At rest, as far as is known."""
        zero = position * 0.0
        return cls(position, zero, zero + variance, zero, zero + velocity_variance)

    @classmethod
    def joined(cls, parts: Sequence["Kalman"]) -> "Kalman":
        xp = parts[0].position.__array_namespace__()
        return cls(*map(xp.concat, zip(*(part._arrays() for part in parts), strict=True)))

    def __getitem__(self, chosen: Any) -> "Kalman":
        return Kalman(*(array[chosen] for array in self._arrays()))

    def ahead(self, seconds: Array) -> Array:
        """The expected position after that long."""
        return self.position + self.velocity * seconds

    def predicted(self, seconds: Array, agility: Array, kept_speed: Array = 1.0) -> "Kalman":
        """`agility` is the variance that the velocity gains in a second.

        `kept_speed` below 1 slows the track at the end of the step, so that it coasts to a halt.
        """
        gained = agility * seconds
        carried = self.velocity_variance * seconds
        return Kalman(
            self.ahead(seconds),
            self.velocity * kept_speed,
            self.position_variance
            + seconds * (2 * self.covariance + carried + gained * seconds / 3),
            (self.covariance + carried + gained * seconds / 2) * kept_speed,
            (self.velocity_variance + gained) * (kept_speed * kept_speed),
        )

    def corrected(self, position: Array, variance: Array, age: float = 0.0) -> "Kalman":
        """Take in a position that was measured `age` seconds ago."""
        with_position = self.position_variance - age * self.covariance
        with_velocity = self.covariance - age * self.velocity_variance
        doubt = with_position - age * with_velocity + variance
        return self._updated(position - self.ahead(-age), doubt, with_position, with_velocity)

    def corrected_velocity(self, velocity: Array, variance: Array) -> "Kalman":
        doubt = self.velocity_variance + variance
        return self._updated(
            velocity - self.velocity, doubt, self.covariance, self.velocity_variance
        )

    def _updated(
        self, surprise: Array, doubt: Array, with_position: Array, with_velocity: Array
    ) -> "Kalman":
        """`doubt` is the surprise's variance; the last two are its covariances with the state."""
        position_gain, velocity_gain = with_position / doubt, with_velocity / doubt
        return Kalman(
            self.position + position_gain * surprise,
            self.velocity + velocity_gain * surprise,
            self.position_variance - position_gain * with_position,
            self.covariance - position_gain * with_velocity,
            self.velocity_variance - velocity_gain * with_velocity,
        )

    def _arrays(self) -> tuple[Array, ...]:
        return (
            self.position,
            self.velocity,
            self.position_variance,
            self.covariance,
            self.velocity_variance,
        )

"""The closed loop: motion says where to look, alignment follows, evidence names."""

from tracking.pipeline.batch import update_together
from tracking.pipeline.tracker import Loop, Tracker

__all__ = ["Loop", "Tracker", "update_together"]

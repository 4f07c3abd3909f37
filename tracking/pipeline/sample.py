"""What is kept of a look, without its frame."""

from dataclasses import dataclass

from tracking.arrays import Image
from tracking.identity.evidence import View
from tracking.views import Look


@dataclass(frozen=True)
class Sample:
    time: float
    quality: float
    merit: float
    thumbnail: Image
    crop: Image
    glance: View | None = None

    @classmethod
    def of(cls, look: Look, glance: View | None = None) -> "Sample":
        pictures = look.thumbnail(), look.rough_crop()
        return cls(look.frame.time, look.quality, look.merit, *pictures, glance)

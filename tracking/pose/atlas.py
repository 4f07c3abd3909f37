"""One sequence's eigenspaces, with the faces that they were made from, and their `.npz` form."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import IO

import numpy as np

from tracking.arrays import Floats, Image
from tracking.pose.eigenspace import Eigenspace
from tracking.pose.turns import Representation, Turn


@dataclass(frozen=True)
class Atlas:
    yaws: Floats
    faces: Image
    spaces: Mapping[Representation, Eigenspace]

    @classmethod
    def of(cls, turn: Turn, representations: Iterable[Representation] = Representation) -> "Atlas":
        spaces = {each: Eigenspace.of(turn, each) for each in representations}
        return cls(turn.yaws, turn.faces, spaces)

    def as_npz(self) -> bytes:
        arrays = {"yaws": self.yaws, "faces": self.faces} | {
            f"{each}_{name}": array
            for each, space in self.spaces.items()
            for name, array in vars(space).items()
        }
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **arrays)
        return file.getvalue()

    @classmethod
    def from_npz(cls, file: IO[bytes]) -> "Atlas":
        with np.load(file) as arrays:
            spaces = {
                each: Eigenspace(*(arrays[f"{each}_{field.name}"] for field in fields(Eigenspace)))
                for each in Representation
                if f"{each}_mean" in arrays
            }
            return cls(arrays["yaws"], arrays["faces"], spaces)

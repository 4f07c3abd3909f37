"""Draws a line of text in any script, with the same result on every machine.

OpenCV cannot shape text, and Pillow only where the system has FriBiDi; neither falls back from one
font to the next. So HarfBuzz shapes and draws each run, in whichever Noto font has its letters.
"""

import unicodedata
from functools import cache
from importlib.metadata import files
from itertools import groupby

import numpy as np
import uharfbuzz as hb

from tracking.arrays import Image

FONT_PACKAGES = ("manimgx-fonts", "manimgx-fonts-cjk")
WEIGHT = 600
# As shares of the font's size. There is room for the stacked marks of Thai, Khmer and Myanmar.
LINE_HEIGHT, DESCENT = 1.5, 0.42
UNITS = 1000
LEFT_TO_RIGHT, RIGHT_TO_LEFT, NESTED = 0, 1, 2


def letter(text: str, size: float) -> Image:
    """How much ink covers each pixel, 0 to 255, for a font of `size` pixels."""
    scale, pen = size / UNITS, 0
    raster = hb.RasterDraw()
    for font, glyph, place in shape(text):
        x, y = pen + place.x_offset, place.y_offset
        raster.transform = (scale, 0, 0, scale, x * scale, y * scale)
        raster.draw_glyph(font, glyph)
        pen += place.x_advance
    width, height = int(pen * scale) + 2, round(LINE_HEIGHT * size)
    raster.extents = hb.RasterExtents(-1, -round(DESCENT * size), width, height, 0)
    rows = np.frombuffer(raster.render().buffer, np.uint8).reshape(height, -1)
    return rows[::-1, :width].copy()


def shape(text: str) -> list[tuple[hb.Font, int, hb.GlyphPosition]]:
    """The glyphs from left to right. Glyph 0 is a font's sign for a letter that it lacks."""
    runs = []
    marked = zip(text, _levels(text), _fonts_for(text), strict=True)
    for (level, font), letters in groupby(marked, key=lambda each: each[1:]):
        buffer = hb.Buffer()
        buffer.add_str("".join(each[0] for each in letters))
        buffer.guess_segment_properties()
        buffer.direction = "rtl" if level == RIGHT_TO_LEFT else "ltr"
        hb.shape(font, buffer)
        placed = zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
        runs.append((level, [(font, info.codepoint, place) for info, place in placed]))
    for lowest in (NESTED, RIGHT_TO_LEFT):
        stretches = groupby(runs, key=lambda run, lowest=lowest: run[0] >= lowest)  # type: ignore[misc]
        runs = [run for turn, stretch in stretches for run in list(stretch)[:: -1 if turn else 1]]
    return [glyph for _, glyphs in runs for glyph in glyphs]


def _levels(text: str) -> list[int]:
    """Unicode's bidirectional algorithm, for a line that has no explicit embeddings."""
    kinds = [unicodedata.bidirectional(character).replace("AL", "R") for character in text]
    base = strong = next((kind for kind in kinds if kind in ("L", "R")), "L")
    for index, kind in enumerate(kinds):
        if kind in ("L", "R"):
            strong = kind
        elif kind in ("EN", "AN"):
            kinds[index] = "L" if (kind, strong) == ("EN", "L") else "number"
        else:
            kinds[index] = kinds[index - 1] if kind == "NSM" and index else ""
    sides = ["R" if kind == "number" else kind for kind in kinds]
    level_of = {"L": NESTED if base == "R" else LEFT_TO_RIGHT, "R": RIGHT_TO_LEFT, "number": NESTED}
    levels = []
    for index, kind in enumerate(kinds):
        before = next(filter(None, reversed(sides[:index])), base)
        after = next(filter(None, sides[index:]), base)
        levels.append(level_of[kind or (before if before == after else base)])
    return levels


def _fonts_for(text: str) -> list[hb.Font]:
    """Marks, joiners and spaces stay in their neighbour's font, so that it is shaped with them."""
    chosen: list[hb.Font] = []
    for character in text:
        clings = chosen and unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf", "Zs")
        candidates = [*chosen[-1:], *_fonts()] if clings else _fonts()
        able = (font for font in candidates if font.get_nominal_glyph(ord(character)))
        chosen.append(next(able, candidates[0]))
    return chosen


@cache
def _fonts() -> list[hb.Font]:
    """Plain Noto Sans first, as its name is the shortest; pictographs last."""
    # From the packages' lists of files, so that none of their code is run.
    paths = [path for package in FONT_PACKAGES for path in files(package) or ()]
    paths = [path for path in paths if path.name.startswith("Noto") and "Italic" not in path.name]
    paths.sort(key=lambda path: ("Emoji" in path.name, len(path.name), path.name))
    fonts = [hb.Font(hb.Face(hb.Blob.from_file_path(str(path.locate())))) for path in paths]
    for font in fonts:
        font.scale = (UNITS, UNITS)
        font.set_variations({"wght": WEIGHT})
    return fonts

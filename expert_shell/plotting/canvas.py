"""A picture, and the lettering on it: fonts that have its letters, and the size of its text."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib import font_manager
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure

from expert_shell.output.typesetting import wrap
from expert_shell.plotting import CREATOR
from knowledge.files import write_bytes
from knowledge.text import clip, printable

LINE_HEIGHT = 1.35
_SCREEN_INCHES = 16, 12
_LEGIBLE_DPI, _BEST_DPI, _MOST_PIXELS = 100, 150, 40e6
_BASE_FONT = "DejaVu Sans"
_LIKELY_FONTS = (
    "NotoSansCJK-R",
    "CJK",
    "SourceHanSans",
    "PingFang",
    "msyh",
    "wqy",
    "Gothic",
    "Noto",
)


class Label(NamedTuple):
    """Wrapped text, with its size in points."""

    lines: list[str]
    size: float
    width: float
    is_bold: bool = False

    @property
    def height(self) -> float:
        return len(self.lines) * self.size * LINE_HEIGHT


class Lettering:
    def __init__(self, texts: Iterable[str]) -> None:
        self.families, self.has_every_letter = _fonts_for(frozenset("".join(map(printable, texts))))
        self._renderer = RendererAgg(1, 1, 72 * 4)
        self._widths: dict[tuple[str, bool], float] = {}

    def label(self, text: str, size: float, room: float, is_bold: bool = False) -> Label:
        def measure(line: str) -> float:
            return size * sum(self._width(letter, is_bold) for letter in line)

        parts = printable(clip(text, 240)).split("\n")
        lines = [line for part in parts for line in wrap(part, room, measure)] if text else []
        return Label(lines, size, max(map(measure, lines), default=0), is_bold)

    @contextmanager
    def style(self) -> Iterator[None]:
        """Keep `$` and `\\` as text, and text as text in SVG and PDF."""
        settings: Any = {"font.family": self.families, "text.parse_math": False, "pdf.fonttype": 42}
        with matplotlib.rc_context(), warnings.catch_warnings():
            matplotlib.rcdefaults()
            matplotlib.rcParams.update(settings | {"svg.fonttype": "none"})
            warnings.filterwarnings("ignore", "Glyph .* missing")  # The advice says it once.
            yield

    def _width(self, letter: str, is_bold: bool) -> float:
        """Return a letter's width at size 1. A lone space measures 0, so it goes between bars."""
        if (letter, is_bold) not in self._widths:
            weight: Any = "bold" if is_bold else "normal"
            font = font_manager.FontProperties(family=self.families, size=25, weight=weight)
            with warnings.catch_warnings(action="ignore"):
                both, bars = (
                    self._renderer.get_text_width_height_descent(text, font, False)[0]
                    for text in (f"|{letter}|", "||")
                )
            self._widths[letter, is_bold] = 1.02 * (both - bars) / 100
        return self._widths[letter, is_bold]


class Picture(NamedTuple):
    figure: Figure
    lettering: Lettering
    title: str
    hidden: str = ""  # what was left out, in a sentence

    @property
    def font_advice(self) -> str:
        if self.lettering.has_every_letter:
            return ""
        return (
            "No installed font has some of these letters. For Chinese, Japanese or Korean, "
            "install Noto Sans CJK (fonts-noto-cjk on Debian and Ubuntu)."
        )

    def rendered(self, kind: str) -> bytes:
        width, height = self.figure.get_size_inches()
        dpi = min(_LEGIBLE_DPI / min(screens(width, height), 1), _BEST_DPI)
        dpi = max(min(dpi, (_MOST_PIXELS / (width * height)) ** 0.5), 72)
        with self.lettering.style(), io.BytesIO() as file:
            self.figure.savefig(file, format=kind, dpi=dpi, metadata={"Creator": CREATOR})
            return file.getvalue()

    def save(self, path: Path) -> None:
        write_bytes(path, self.rendered(path.suffix[1:].lower()))


def screens(width: float, height: float) -> float:
    """Return how many times too large for a screen a picture of so many inches is."""
    return max(width / _SCREEN_INCHES[0], height / _SCREEN_INCHES[1])


@cache
def _fonts_for(letters: frozenset[str]) -> tuple[list[str], bool]:
    """Return font families that between them have the letters, and whether they have them all."""
    families = [_BASE_FONT]
    lacking = _lacking(font_manager.findfont(_BASE_FONT), letters - {"\n"})
    # The system is searched afresh, since matplotlib's own list misses fonts installed later.
    for path in sorted(font_manager.findSystemFonts(), key=_search_order) if lacking else ():
        with suppress(RuntimeError, OSError, ValueError):
            if lacking and (fewer := _lacking(path, lacking)) != lacking:
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                lacking = fewer
    return families, not lacking


def _lacking(path: str, letters: frozenset[str]) -> frozenset[str]:
    font = font_manager.get_font(path)
    if not font.scalable or "LastResort" in font.family_name.replace(" ", ""):
        return letters
    return frozenset(letter for letter in letters if not font.get_char_index(ord(letter)))


def _search_order(path: str) -> tuple[int, str]:
    """Sort the fonts that are known to have many letters first."""
    name = Path(path).name
    places = (place for place, part in enumerate(_LIKELY_FONTS) if part in name)
    return next(places, len(_LIKELY_FONTS)), name

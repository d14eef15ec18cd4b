"""Pictures, with matplotlib. A tree's boxes are selected, measured, arranged and drawn."""

from pathlib import Path

from knowledge import limits
from knowledge.files import read_bytes

SUFFIXES = (".png", ".svg", ".pdf")
CREATOR = "Drawn by expert-shell"  # in each picture's metadata


def is_our_picture(path: Path) -> bool:
    return path.stat().st_size <= limits.TEXT_BYTES and (
        CREATOR.encode() in read_bytes(path, limits.TEXT_BYTES)
    )

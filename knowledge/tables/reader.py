"""Reads a file or a frame as a table, with its profile, its linked tables and its corrections."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from knowledge.errors import InputError
from knowledge.examples import example_named
from knowledge.files import PathLike, naming
from knowledge.reading.sources import FRAME, open_source, path_of
from knowledge.tables.linking import read_linked
from knowledge.tables.one_sheet import open_sheet, table_of
from knowledge.tables.profile import profile_beside, read_profile
from knowledge.tables.table import Table
from knowledge.tables.taught import with_lessons


def read_table(path: Any, *, profile: PathLike | None = None, **options: Any) -> Table:
    """Read a file or a frame. A file's profile and taught corrections are found beside it.

    Options override the profile's. `profile` names one to use in place of any beside the file.
    """
    source = open_source(example_named(path) or path)
    path = path_of(source)
    if path.suffix == ".toml" or not path.name:
        raise InputError(f"{path}: This is not a table. A profile is found beside its table.")
    if profile is not None and not Path(profile).is_file():
        raise InputError(f"{profile}: There is no such profile.")
    with naming(path):
        wording = profile_beside(path) if profile is None else read_profile(Path(profile))
        if path is FRAME:
            settled = wording.options.overridden(**options)
            table = table_of(path, open_sheet(source, settled), settled, wording)
        else:
            table = read_linked(path, wording, options)
        table = replace(table, profile=wording.path, language=wording.language)
        table = replace(table, intro=wording.intro, notice=wording.notice)
        if path is FRAME:
            return replace(table, title=wording.title or table.target)
        return with_lessons(table)

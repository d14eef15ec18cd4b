"""Gives a table back with a conclusion for each of its rows."""

import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from knowledge.arguments import PATH
from knowledge.arrays import Ints
from knowledge.classifying.columns import Results
from knowledge.classifying.matching import match_for, open_cases
from knowledge.classifying.output import Output, hidden_notes, shown_rows
from knowledge.classifying.results import consult_all
from knowledge.errors import InputError
from knowledge.files import PathLike, naming
from knowledge.model.tree import Tree
from knowledge.options import Options
from knowledge.progress import Progress, unwatched
from knowledge.reading.columns import Column, Declared, Stored
from knowledge.reading.sheet import Sheet
from knowledge.reading.sources import FRAME, open_source, path_of, read_sheet
from knowledge.tables.records import case_rows
from knowledge.text import Vocabulary, fold
from knowledge.values.numerals import write_number

ADDED = ("conclusion", "confidence", "decided", "questions")


@dataclass(frozen=True)
class Classified:
    """A table with its conclusions. `results` has an entry for each row that is a case."""

    tree: Tree
    source: Path
    sheet: Sheet
    results: Results
    notes: list[str]

    @property
    def conclusions(self) -> list[str | None]:
        """None stands where no row covers a case."""
        names = [*self.results.names, None]
        return [names[index] for index in self.results.conclusion.tolist()]

    def text(self, separator: str | None = None) -> Iterator[str]:
        """Yield the table as delimited text, many rows at a time."""
        return self._output().text(separator)

    def write(self, path: PathLike) -> None:
        path = Path(PATH.checked("path", path))
        is_typed = self.sheet.frame and path.suffix.lower() == ".parquet"
        self._output(self._typed_outcomes() if is_typed else ()).write(path)

    def frame(self) -> Any:
        """Return the frame that was classified, with the added columns."""
        return self._output(self._typed_outcomes()).frame()

    def _typed_outcomes(self) -> list[Stored | None]:
        """Return the outcomes as the whole numbers or truth values that they spell, if all do.

        They stay text beside a column of outcomes that is text.
        """
        names, target, sheet = self.results.names, self.tree.target, self.sheet
        assert sheet.frame
        if target in sheet.index and sheet.frame.is_text(sheet.index[target]):
            return []
        if all(name.lower() in ("true", "false") for name in names):
            return [*(Stored(name, name.lower() == "true") for name in names), None]
        if all(re.fullmatch(r"(0|-?[1-9][0-9]{0,17})(\.0)?", name) for name in names):
            return [*(Stored(name, int(name.removesuffix(".0"))) for name in names), None]
        return []

    def _output(self, outcomes: Sequence[Stored | None] = ()) -> Output:
        results = self.results
        names = [*results.names, ""]
        # A confidence is coded by its thousandths. The code after them is for "none".
        thousandths = np.round(np.nan_to_num(results.confidence * 1000, nan=1001)).astype(np.intp)
        columns = [
            Column(names, results.conclusion % np.intp(len(names)), Declared(stored=outcomes)),
            *(
                Column([each.get(name, "") for each in results.detail_sets], results.details)
                for name in self.tree.details
            ),
            _stored_column([*(share / 1000 for share in range(1001)), None], thousandths),
            _stored_column([False, True], results.decided.astype(np.int8)),
            _stored_column(range(int(results.questions.max(initial=0)) + 1), results.questions),
        ]
        added = dict(zip(_added_names(self.sheet, self.tree).values(), columns, strict=True))
        return Output(self.source, self.sheet, added)


def classify(tree: Tree, path: Any, *, progress: Progress = unwatched, **options: Any) -> Any:
    """Consult the tree on every row of a table. Columns are matched to attributes by name.

    A file gives a `Classified`. A frame gives a frame of its own sort, and its notes as warnings.
    """
    source = open_source(path)
    path = path_of(source)
    with naming(path):
        sheet, settled = open_cases(source, tree, Options().overridden(**options))
        hidden = hidden_notes(sheet)
        sheet = replace(sheet, is_case=sheet.is_case & shown_rows(sheet))
        cases, notes = match_for(tree, sheet, case_rows(sheet.is_case), settled)
    for usual, name in _added_names(sheet, tree).items():
        if name != usual:
            notes.append(f"The table has a column named {usual}, so the new one is {name}.")
    results = consult_all(tree, cases, progress)
    notes = [*sheet.notes, *hidden, *notes]
    classified = Classified(tree, path, sheet, results, notes)
    if path is not FRAME:
        return classified
    for note in notes:
        warnings.warn(note, stacklevel=3)  # the caller, past the wrapper that checks arguments
    return classified.frame()


def _stored_column(values: Sequence[float | bool | None], codes: Ints) -> Column:
    """Make a column to add, whose cells are numbers or truth values, or else are empty."""

    def stored(value: float | bool) -> Stored:
        return Stored(str(value).lower() if isinstance(value, bool) else write_number(value), value)

    cells = [None if value is None else stored(value) for value in values]
    return Column([cell.text if cell else "" for cell in cells], codes, Declared(stored=cells))


def is_classified(path: Path) -> bool:
    """Whether a file is a table that ends with the columns that `classify` adds."""
    try:
        names = read_sheet(path, Options(), Vocabulary(ADDED)).names
    except InputError:
        return False
    plain = tuple(re.sub(r"_\d+$", "", name) for name in names)
    return ADDED[0] in plain and plain[1 - len(ADDED) :] == ADDED[1:]


def _added_names(sheet: Sheet, tree: Tree) -> dict[str, str]:
    """Return the name that each added column gets, by its usual name."""
    taken = set(map(fold, sheet.names))
    details = [f"{name}_detail" if fold(name) in ADDED else name for name in tree.details]
    added = {}
    for usual in (ADDED[0], *details, *ADDED[1:]):
        names = chain([usual], (f"{usual}_{number}" for number in count(2)))
        added[usual] = next(name for name in names if fold(name) not in taken)
    return added

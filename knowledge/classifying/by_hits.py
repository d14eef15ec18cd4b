"""Finds the rows that fit each of many cases, for the policies `all` and `sum`."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from knowledge.arrays import Flags
from knowledge.classifying.by_rows import atoms_of_cases
from knowledge.classifying.columns import Results, counts_of, indexes_of
from knowledge.options import SUM
from knowledge.tables.table import MISSING, Cases, row_keys
from knowledge.written.collecting import joined, joined_details, write_total
from knowledge.written.rulebook import RowSet
from knowledge.written.tree import WrittenTree


def by_hits(tree: WrittenTree, cases: Cases) -> tuple[Results, Flags]:
    """Also flag the cases where a row may or may not fit, which need a consultation."""
    fits, is_in_doubt, asked = _fitting(tree, cases)
    details: list[Mapping[str, str]]
    if tree.policy == SUM:
        totals = np.zeros(len(cases))
        for row, flags in zip(tree.rows, fits, strict=True):
            totals += float(row.outcome) * flags
        different, group = np.unique(totals, return_inverse=True)
        conclusions, details = [*map(write_total, different.tolist())], [{}] * len(different)
    else:
        keys = row_keys(np.packbits(fits, axis=0).astype(np.int16))
        _, firsts, group = np.unique(keys, return_index=True, return_inverse=True)
        hits = [[tree.rows[index] for index in np.flatnonzero(fits[:, each])] for each in firsts]
        conclusions = [joined(row.outcome for row in rows) for rows in hits]
        details = [*map(joined_details, hits)]
    names = dict(tree.rank)
    conclusion = indexes_of((each or None for each in conclusions), names)[group]
    decided, questions = conclusion >= 0, counts_of(asked, len(cases))
    confidence = np.where(decided, 1.0, np.nan)
    found = Results(conclusion, confidence, decided, questions, group, details, names, asked)
    return found, is_in_doubt


def _fitting(tree: WrittenTree, cases: Cases) -> tuple[Flags, Flags, dict[str, Flags]]:
    """Return [row, case] for the rows that count, the cases in doubt, and what each is asked."""
    atoms, nobody = atoms_of_cases(tree.book, cases), np.zeros(len(cases), bool)
    is_known = {}
    for name, column in tree.book.columns.items():
        is_plain = [len(column.allowed_by(atom)) == 1 for atom in range(len(column.atoms))]
        atoms.setdefault(name, np.full(len(cases), MISSING))
        is_known[name] = np.array([*is_plain, True, False])[atoms[name]]
        is_known[name] &= name not in tree.withheld
    fits, is_in_doubt = np.ones((len(tree.rows), len(cases)), bool), nobody.copy()
    asked = {name: nobody.copy() for name in atoms if name not in tree.withheld}
    is_said = defaultdict[RowSet, Flags](nobody.copy)  # by an upper row that agrees
    for index, row in enumerate(tree.rows):
        needs = sorted(
            row.conditions, key=lambda name: (tree.first_written[name], tree.position[name])
        )
        may_fit = {}
        for name in needs:
            column = tree.book.columns[name]
            if column.whole.pending >> index & 1:
                accepts = np.array([alive >> index & 1 for alive in column.alive], bool)[
                    atoms[name]
                ]
                fits[index] &= accepts & is_known[name]
                may_fit[name] = accepts | ~is_known[name]
        is_open = ~(nobody if tree.policy == SUM else is_said[tree.agreeing[index]])
        for name in may_fit.keys() & asked:
            is_open &= may_fit[name] | ~asked[name]
        for name in may_fit:
            asked.get(name, nobody.copy())[is_open] = True
            is_open &= may_fit[name]
        is_in_doubt |= is_open & ~fits[index]
        is_said[tree.agreeing[index]] |= fits[index]
    ordinary = len(tree.rows) - len(tree.last_resorts)
    fits[ordinary:] &= ~fits[:ordinary].any(axis=0)
    return fits, is_in_doubt, asked

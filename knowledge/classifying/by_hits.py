"""Finds the rows that fit each of many cases, for the policies `all` and `sum`."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from knowledge.arrays import Flags, Ints
from knowledge.classifying.by_rows import atoms_of_cases
from knowledge.classifying.columns import Results, counts_of, indexes_of
from knowledge.options import SUM
from knowledge.tables.table import MISSING, Cases, row_keys
from knowledge.written.collecting import joined, joined_details, rounded, write_total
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
        conclusions = [write_total(rounded(total, tree)) for total in different.tolist()]
        details = [{}] * len(different)
    else:
        keys = row_keys(np.packbits(fits, axis=0).astype(np.int16))
        _, firsts, group = np.unique(keys, return_index=True, return_inverse=True)
        hits = [[tree.rows[index] for index in np.flatnonzero(fits[:, each])] for each in firsts]
        conclusions = [joined(row.outcome for row in rows) for rows in hits]
        details = [joined_details(rows, rows) for rows in hits]
    names = dict(tree.rank)
    conclusion = indexes_of((each or None for each in conclusions), names)[group]
    decided, questions = conclusion >= 0, counts_of(asked, len(cases))
    confidence = np.where(decided, 1.0, np.nan)
    found = Results(conclusion, confidence, decided, questions, group, details, names, asked)
    return found, is_in_doubt


def _fitting(tree: WrittenTree, cases: Cases) -> tuple[Flags, Flags, dict[str, Flags]]:
    """Return [row, case] for the rows that count, the cases in doubt, and what each is asked."""
    answers, nobody = _answers(tree, cases), np.zeros(len(cases), bool)
    fits, is_in_doubt = np.ones((len(tree.rows), len(cases)), bool), nobody.copy()
    asked = {name: nobody.copy() for name in answers if name not in tree.withheld}
    is_said = defaultdict[RowSet, Flags](nobody.copy)  # by an upper row that agrees
    for index in range(len(tree.rows)):
        may_fit = {}
        for name in _needs(tree, index):
            atoms, is_known = answers[name]
            by_atom = np.array([rows >> index & 1 for rows in tree.book.columns[name].alive], bool)
            fits[index] &= by_atom[atoms] & is_known
            may_fit[name] = by_atom[atoms] | ~is_known
        # A row asks in turn for what it needs, until an answer rules it out.
        is_open = ~nobody if tree.policy == SUM else ~is_said[tree.agreeing[index]]
        for name in may_fit.keys() & asked:
            is_open &= may_fit[name] | ~asked[name]
        for name in may_fit:
            if name in asked:
                asked[name] |= is_open
            is_open &= may_fit[name]
        is_in_doubt |= is_open & ~fits[index]
        is_said[tree.agreeing[index]] |= fits[index]
    ordinary = len(tree.rows) - len(tree.last_resorts)  # The last resorts come last.
    fits[ordinary:] &= ~fits[:ordinary].any(axis=0)
    return fits, is_in_doubt, asked


def _answers(tree: WrittenTree, cases: Cases) -> dict[str, tuple[Ints, Flags]]:
    """Return, by attribute, each case's atom and whether it is known. One in a seam is not."""
    at_hand, found = atoms_of_cases(tree.book, cases), {}
    for name, column in tree.book.columns.items():
        atoms = at_hand.get(name, np.full(len(cases), MISSING))
        seams = [atom for atom in range(len(column.atoms)) if len(column.allowed_by(atom)) != 1]
        found[name] = atoms, ~np.isin(atoms, [MISSING, *seams]) & (name not in tree.withheld)
    return found


def _needs(tree: WrittenTree, index: int) -> list[str]:
    """Return the attributes that could rule a row out, in the order that they are asked."""
    columns = tree.book.columns
    names = [n for n in tree.rows[index].conditions if columns[n].whole.pending >> index & 1]
    return sorted(names, key=lambda name: (tree.first_written[name], tree.position[name]))

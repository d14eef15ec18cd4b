"""Takes many cases through rules or a key at once. Each different step is worked out only once."""

from typing import Any

import numpy as np

from knowledge.arrays import Flags, Ints
from knowledge.model.tree import KEY
from knowledge.tables.table import MISSING, Cases
from knowledge.written.confirming import Standing
from knowledge.written.rulebook import Rulebook
from knowledge.written.situations import Situation
from knowledge.written.tree import WrittenTree


def atoms_of_cases(book: Rulebook, cases: Cases) -> dict[str, Ints]:
    """Return, for each attribute that is tested and at hand, each case's atom or MISSING."""
    found = {}
    for name, column in book.columns.items():
        if (index := cases.position.get(name)) is not None:
            by_level = [*map(column.atom_of, cases.levels[index].tolist()), MISSING]
            found[name] = np.array(by_level, np.int32)[cases.codes[index]]
    return found


def walk(tree: WrittenTree, cases: Cases) -> tuple[list[Situation], Ints, Flags]:
    """Return the situations that the cases end in, each case's, and [column, case] if asked."""
    atoms = atoms_of_cases(tree.book, cases)
    names = [name for name in atoms if name not in tree.withheld]
    place = {name: index for index, name in enumerate(names)}
    answers = np.array([atoms[name] for name in names], np.int32).reshape(len(names), len(cases))
    answers -= MISSING  # so that 0 is unknown, and the atoms count from 1
    most = int(answers.max(initial=0))
    met: list[Any] = [Standing.at_first(tree.start) if tree.kind == KEY else tree.start]
    numbers = {met[0]: 0}
    at, was_asked = np.zeros(len(cases), np.intp), np.zeros(cases.codes.shape, bool)
    columns = np.array([cases.position[name] for name in names], np.intp)

    def step(live: Ints, asked: Ints) -> None:
        """Give each live case's answer to one attribute."""
        shape = (len(met), len(names), most + 1)
        steps = np.ravel_multi_index((at[live], asked, answers[asked, live]), shape)
        different, group = np.unique(steps, return_inverse=True)
        targets = []
        for number, index, atom in np.transpose(np.unravel_index(different, shape)).tolist():
            name = names[index]
            column = tree.book.columns[name]
            allowed = column.allowed_by(atom + MISSING) if atom else column.whole.atoms
            following = met[number].given(name, allowed)
            if numbers.setdefault(following, len(met)) == len(met):
                met.append(following)
            targets.append(numbers[following])
        at[live] = np.array(targets, np.intp)[group]

    live = np.arange(len(cases))
    while live.size:
        different, group = np.unique(at[live], return_inverse=True)
        asked = np.array([place.get(met[each].question or "", -1) for each in different])[group]
        live, asked = live[asked >= 0], asked[asked >= 0]
        was_asked[columns[asked], live] = True
        step(live, asked)
    if tree.kind == KEY:  # Conflicts only choose the questions, and many standings end alike.
        different, group = np.unique(at, return_inverse=True)
        situations: dict[Situation, int] = {}
        places = [situations.setdefault(met[each].situation, len(situations)) for each in different]
        at, met = np.array(places, np.intp)[group], [*situations]
    # Answers that were not asked for apply too: one of them may contradict a key.
    for index, name in enumerate(names):
        different, group = np.unique(at, return_inverse=True)
        live = np.flatnonzero(
            np.array([name in met[each].unasked for each in different], bool)[group]
        )
        step(live, np.full(len(live), index))
    different, ends = np.unique(at, return_inverse=True)
    return [met[each] for each in different], ends, was_asked

"""Opens a SOURCE: a table, a saved tree, or the name of a bundled example."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from expert_shell.output.progress import working
from knowledge import storage
from knowledge.errors import InputError, suggestion
from knowledge.examples import EXAMPLES, example_named
from knowledge.model.tree import KEY, Tree

if TYPE_CHECKING:
    from knowledge.tables.table import Records, Table


class Source:
    """A tree and, if it is at hand, its table. A table is trained on only when that is needed."""

    def __init__(
        self,
        path: Path,
        table: Table | None = None,
        options: dict[str, Any] | None = None,
        *,
        tree: Tree | None = None,
        is_example: bool = False,
    ) -> None:
        self.path, self.table, self._tree, self.is_example = path, table, tree, is_example
        self.options = options or {}  # as they were given, without the profile's
        self.why_this_method = ""
        self._last_tree_without: tuple[list[str], Tree] | None = None

    @property
    def tree(self) -> Tree:
        return self._tree or self.train()

    def train(self) -> Tree:
        if self._tree is None:
            from knowledge.induction.auto import settle_method
            from knowledge.induction.training import train
            from knowledge.tables.table import Records

            table, method = self.needed_table(), None
            with working("Training") as progress:
                if isinstance(table, Records):
                    method, self.why_this_method = settle_method(table, table.options)
                self._tree = train(table, method=method, progress=progress)
        return self._tree

    def with_lessons(self) -> Source:
        """Return this source with its file of corrections read again."""
        from knowledge.tables.taught import laid_over, with_lessons

        table = with_lessons(self.needed_table())
        after = Source(self.path, table, self.options)
        if table.attributes == self.needed_table().attributes:  # There is no need to train again.
            more = self.tree.outcomes + table.outcomes[len(self.tree.outcomes) :]
            after._tree = laid_over(replace(self.tree, outcomes=more), table)
            after.why_this_method = self.why_this_method
        return after

    def tree_without(self, unknown: list[str]) -> Tree:
        """Return a tree that does not ask these attributes. The last such tree is kept."""
        from knowledge.induction.training import train

        unknown = [name for name in unknown if name in self.needed_table().position]
        if self._last_tree_without is None or self._last_tree_without[0] != unknown:
            with working("Training") as progress:
                tree = train(self.needed_table(), without=unknown, progress=progress)
            self._last_tree_without = unknown, tree
        return self._last_tree_without[1]

    @cached_property
    def grows(self) -> bool:
        """Whether it was begun with `new`, and so takes its lessons into the table itself."""
        if self.table is None or self.table.kind != KEY or self.is_example:
            return False
        from knowledge.teaching.growth import grows

        return grows(self.table)

    @property
    def name(self) -> str:
        """The source as the user would type it."""
        return self.path.stem if self.is_example else str(self.path)

    @property
    def files(self) -> list[Path]:
        """The files that it was read from."""
        if self.table is None:
            return [self.path]
        from knowledge.tables.profile import profile_path
        from knowledge.tables.taught import taught_path

        profile = self.table.profile or profile_path(self.path)
        files = [self.path, profile]
        for each in (self.table, *self.table.tables):
            files += [each.path, profile_path(each.path), taught_path(each.path, each.options)]
        return [*dict.fromkeys(files)]

    def needed_table(self) -> Table:
        if self.table is None:
            raise InputError(
                f"That needs the table, and {self.name} is a saved tree, which holds no rows. "
                "Open the table with train."
            )
        return self.table

    def needed_records(self, part: int = 0) -> Records:
        from knowledge.tables.table import Records

        table = self.needed_table().tables[part]
        assert isinstance(table, Records)
        return table

    def own_table(self) -> Table:
        """Return the table, if a profile or corrections can be written beside it."""
        if self.is_example:
            raise InputError(
                f"A bundled example cannot be changed. Copy it with: examples {self.name} -o DIR, "
                "and then train on the copy."
            )
        table = self.needed_table()
        if not os.access(self.path.parent, os.W_OK):
            raise InputError(f"{self.name} is in a read-only folder. Train on a copy of your own.")
        return table


def user_path(name: str) -> Path:
    return Path(os.path.expanduser(name))


def locate(name: str) -> tuple[Path, bool]:
    """Return the file that a name means, and whether it is an example. A real file comes first."""
    path = user_path(name)
    if os.path.isfile(path):  # Unlike Path's own tests, these never raise.
        return path, False
    if example := example_named(name):
        return example, True
    if os.path.exists(path):
        raise InputError(f"{name}: This is not a file.")
    import glob

    neighbours = glob.glob("*", root_dir=path.parent)[:2000]
    hint = suggestion(name, [*EXAMPLES, *(str(path.parent / each) for each in neighbours)])
    raise InputError(f"{name}: There is no such file or example.{hint}")


def read_source(path: Path, options: dict[str, Any], is_example: bool = False) -> Source:
    with working("Reading"):
        from knowledge.tables.reader import read_table

        return Source(path, read_table(path, **options), options, is_example=is_example)


def open_source(
    name: str, options: dict[str, Any], read: Callable[..., Source] = read_source
) -> Source:
    path, is_example = locate(name)
    if storage.is_pickle(path) or path.suffix in (".pkl", ".pickle"):
        return Source(path, tree=storage.load(path))
    return read(path, options, is_example)

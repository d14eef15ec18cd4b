"""Opens a tree by name, for a caller in Python."""

from knowledge import storage
from knowledge.examples import example_named
from knowledge.files import PathLike
from knowledge.model.tree import Tree


def load(path: PathLike) -> Tree:
    """Read a saved tree or one of the book's pickles, or train a bundled example."""
    if example := example_named(path):
        from knowledge.induction.training import train
        from knowledge.tables.reader import read_table

        return train(read_table(example))
    return storage.load(path)

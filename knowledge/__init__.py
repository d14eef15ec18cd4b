"""The engine: read a table, train a tree, consult it, save it. See docs/python-api.md.

Names are imported on first use, so that consulting a saved tree never loads NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from knowledge.classifying.classification import classify as classify
    from knowledge.consultation import Consultation as Consultation
    from knowledge.consulting import consult as consult
    from knowledge.consulting import what_if as what_if
    from knowledge.errors import InputError as InputError
    from knowledge.exports import export as export
    from knowledge.induction.evaluation import evaluate as evaluate
    from knowledge.induction.training import gains as gains
    from knowledge.induction.training import train as train
    from knowledge.loading import load as load
    from knowledge.model.tree import Tree as Tree
    from knowledge.model.tree import list_rules as list_rules
    from knowledge.storage import save as save
    from knowledge.tables.reader import read_table as read_table
    from knowledge.tables.table import Table as Table

_MODULES = {
    "Consultation": "consultation",
    "InputError": "errors",
    "Table": "tables.table",
    "Tree": "model.tree",
    "classify": "classifying.classification",
    "consult": "consulting",
    "evaluate": "induction.evaluation",
    "export": "exports",
    "gains": "induction.training",
    "list_rules": "model.tree",
    "load": "loading",
    "read_table": "tables.reader",
    "save": "storage",
    "train": "induction.training",
    "what_if": "consulting",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'knowledge' has no attribute {name!r}")
    from knowledge.arguments import checking

    found = getattr(import_module(f"knowledge.{_MODULES[name]}"), name)
    globals()[name] = found if isinstance(found, type) else checking(found, __name__)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__

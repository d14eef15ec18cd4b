"""Checks what is passed to the public functions, so that a slip is named where it was made.

A parameter's name means the same in every function, and so tells what it takes.
"""

import inspect
import os
import sys
from collections.abc import Callable, Collection, Mapping
from functools import wraps
from typing import Any

from knowledge.consultation import Consultation
from knowledge.errors import InputError, suggestion
from knowledge.model.tree import Tree
from knowledge.options import COUNT, FLAG, LINE, Kind
from knowledge.text import clip


class ArgumentError(InputError, TypeError):
    """A function was called wrongly."""


def _passing(description: str, test: Callable[[Any], object]) -> Kind:
    return Kind(description, lambda value: value if test(value) else None)


def is_a(given: object, module: str, kind: str) -> bool:
    """Test a type without importing it: nothing is of a module that has not been imported."""
    return isinstance(given, getattr(sys.modules.get(module), kind, ()))


def is_frame(given: object) -> bool:
    if is_a(given, "pandas", "DataFrame") or is_a(given, "polars", "LazyFrame"):
        return True
    has_columns = hasattr(type(given), "columns") or hasattr(type(given), "schema")
    return has_columns and hasattr(given, "__arrow_c_stream__")


def _is_path(given: Any) -> bool:
    name = os.fspath(given) if isinstance(given, os.PathLike) else given
    return isinstance(name, str) and "\0" not in name


def _is_table(given: object) -> bool:
    return is_a(given, "knowledge.tables.table", "Table")


def _are_names(given: object) -> bool:
    return isinstance(given, Collection) and all(isinstance(name, str) for name in given)


def _read_names(given: Any) -> tuple[str, ...] | None:
    return (given,) if isinstance(given, str) else tuple(given) if _are_names(given) else None


def _read_answers(given: Any) -> dict[str, Any] | None:
    """A row of a pandas frame will do. Its gaps are "don't know"."""
    if not (isinstance(given, Mapping) or is_a(given, "pandas", "Series")):
        return None
    return {
        str(name): None if is_a(answer, "pandas.api.typing", "NAType") else answer
        for name, answer in given.items()
    }


PATH = _passing("a file's name", _is_path)
_SOURCE = _passing(
    "a file's name, or a pandas, polars or Arrow table", lambda x: _is_path(x) or is_frame(x)
)
_KINDS = {
    "tree": _passing("a Tree, from train or load", lambda x: isinstance(x, Tree)),
    "table": _passing("a Table, from read_table", _is_table),
    "consultation": _passing("a Consultation, from consult", lambda x: isinstance(x, Consultation)),
    "answers": Kind("a dict of attributes and their answers", _read_answers),
    "without": Kind("a list of attributes' names", _read_names),
    "test_options": _passing("a dict", lambda x: isinstance(x, Mapping) and _are_names(x)),
    "progress": _passing("a function", callable),
    "ax": _passing("matplotlib's Axes", lambda x: is_a(x, "matplotlib.axes", "Axes")),
    "dialect": LINE,
    "test": _SOURCE,
    **dict.fromkeys(("path", "profile"), PATH),
    **dict.fromkeys(("merged", "estimates"), FLAG),
    **dict.fromkeys(("folds", "seed", "most", "depth"), COUNT),
}
_EXCEPTIONS = {
    ("plot", "tree"): Kind(
        "a Tree, from train or load, or a fitted TreeClassifier",
        lambda x: _KINDS["tree"].read(getattr(x, "tree_", x)),
    ),
    ("read_table", "path"): _SOURCE,
    ("classify", "path"): _SOURCE,
    ("evaluate", "table"): _passing(
        f"a Table, {_SOURCE.description}", lambda x: _is_table(x) or _SOURCE.read(x) is not None
    ),
}


def checking(function: Callable[..., Any], module: str) -> Callable[..., Any]:
    """Return the function as `module` offers it. Options are left to `Options`."""
    signature, title = inspect.signature(function), function.__name__

    @wraps(function)
    def checked(*values: Any, **named: Any) -> Any:
        try:
            call = signature.bind(*values, **named)
        except TypeError as error:
            unknown = next((name for name in named if name not in signature.parameters), "")
            hint = suggestion(unknown, signature.parameters)
            raise ArgumentError(f"{title}: {error}.{hint}") from None
        for name, value in call.arguments.items():
            kind = _EXCEPTIONS.get((title, name)) or _KINDS.get(name)
            if kind is None or value is signature.parameters[name].default:
                continue
            call.arguments[name] = kind.read(value)
            if call.arguments[name] is None:
                raise ArgumentError(
                    f"{title}: {name} must be {kind.description}, and is {_described(value)}."
                )
        return function(*call.args, **call.kwargs)

    checked.__module__ = module  # where pickle will look for it
    return checked


def _described(value: object) -> str:
    if value is None or isinstance(value, str | int | float):
        return clip(repr(value))
    return f"of the type {type(value).__name__}"

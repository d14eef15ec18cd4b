"""The conversation: lines come in, and replies go to the screen. `plot` is for notebooks."""

from importlib import import_module

__all__ = ["plot"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'expert_shell' has no attribute {name!r}")
    return import_module("expert_shell.plotting.notebook").plot

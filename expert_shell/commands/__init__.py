"""The handlers. Importing a module registers its commands, and `help` lists them in that order."""

# ruff: noqa: F401, I001
from expert_shell.commands import (
    trees,
    consulting,
    explaining,
    embedding,
    showing,
    pictures,
    evaluating,
    measuring,
    checking,
    comparing,
    authoring,
    teaching,
    shell,
)

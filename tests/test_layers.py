"""Imports point one way: a module uses its own layer and those before it."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
ENGINE = "errors limits progress text files examples options arrays cores values model answering"
ENGINE += " consultation learned written corrected linked consulting arguments storage"
ENGINE += " reading exports tables teaching classifying induction loading estimator"
SHELL = "output plotting conversation lines commands cli __main__"
LAYERS = [f"knowledge.{name}" for name in ENGINE.split()]
LAYERS += [f"expert_shell.{name}" for name in SHELL.split()]
WITHOUT_NUMPY = (
    "knowledge.values",
    "knowledge.model",
    "knowledge.answering",
    "knowledge.learned",
    "knowledge.written",
    "knowledge.linked",
    "knowledge.consulting",
    "knowledge.storage",
    "knowledge.exports",
)

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("knowledge", "expert_shell")
    for path in sorted((ROOT / package).rglob("*.py"))
    if path != ROOT / package / "__init__.py"
}


def imports(module):
    """Return the modules that one imports, inside functions too."""
    found = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in MODULES else node.module for name in names}
    return found


def layer(module):
    return LAYERS.index(".".join(module.split(".")[:2]))


def test_no_module_imports_a_later_layer():
    pairs = [(module, used) for module in MODULES for used in imports(module) & MODULES.keys()]
    assert [(module, used) for module, used in pairs if layer(used) > layer(module)] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: imports(module) & MODULES.keys() for module in MODULES}
    assert set(TopologicalSorter(graph).static_order()) == set(MODULES)


@pytest.mark.parametrize("package", WITHOUT_NUMPY)
def test_what_a_saved_tree_needs_imports_no_numpy(package):
    used = {name for module in MODULES if module.startswith(package) for name in imports(module)}
    assert not used & {"numpy", "knowledge.arrays"}

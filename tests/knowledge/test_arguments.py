"""A wrong argument to a public function is an InputError that names it."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from samples import example

import knowledge
from expert_shell import plot
from knowledge import InputError, classify, consult, list_rules, read_table, save, train

FUNCTIONS = [plot, *filter(inspect.isfunction, (getattr(knowledge, n) for n in knowledge.__all__))]
PARAMETERS = [
    (function, name)
    for function in FUNCTIONS
    for name, parameter in inspect.signature(function).parameters.items()
    if parameter.kind is not parameter.VAR_KEYWORD
]


@pytest.mark.parametrize("wrong", [object(), np.zeros((2, 2)), -1.5, [None]], ids=type)
@pytest.mark.parametrize(("function", "name"), PARAMETERS)
def test_every_parameter_is_checked(function, name, wrong):
    table, tree = example("lenses")
    right = {"table": table, "tree": tree, "path": "out.md", "consultation": consult(tree)}
    needed = {n: right[n] for n in inspect.signature(function).parameters if n in right}
    with pytest.raises(InputError, match=f"{name} must be"):
        function(**needed | {name: wrong})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tree: save("tree.pkl", tree), "save: tree must be a Tree.* and is 'tree.pkl'"),
        (lambda tree: train(pd.DataFrame()), "from read_table, and is of the type DataFrame"),
        (lambda tree: read_table(pd.Series([1])), "Arrow table, and is of the type Series"),
        (lambda tree: list_rules(tree, merge=True), "Did you mean 'merged'"),
        (lambda tree: classify(tree, "a.csv", shet="1"), "Did you mean 'sheet'"),
        (lambda tree: classify(tree), "missing a required argument: 'path'"),
    ],
)
def test_the_message_names_the_slip(call, message, lenses):
    with pytest.raises(InputError, match=message):
        call(lenses)


def test_one_name_needs_no_list():
    table, tree = example("lenses")
    first = tree.root.attribute.name
    assert first not in [each.name for each in train(table, without=first).asked]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, pd.NaT])
def test_any_gap_is_dont_know(gap, lenses):
    first = lenses.root.attribute.name
    assert consult(lenses, pd.Series({first: gap}, dtype=object)).answers == {first: None}


def test_the_functions_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(FUNCTIONS)) == FUNCTIONS


def test_plot_returns_a_figure_that_a_notebook_shows(lenses):
    def words(figure):
        return {text.get_text() for text in figure.axes[0].texts}

    figure = plot(lenses)
    assert isinstance(figure, Figure)
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert {each.name for each in lenses.asked} <= words(figure)
    assert not {each.name for each in lenses.asked} <= words(plot(lenses, depth=1))
    first = lenses.root.attribute
    assert "black path" in " ".join(words(plot(lenses, {first.name: first.values[0]})))

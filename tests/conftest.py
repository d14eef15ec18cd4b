import io
import json
import math
import shutil
import sys
from collections import defaultdict
from typing import NamedTuple

import pytest
from browser import Chromium, Firefox
from hypothesis import HealthCheck, settings
from samples import example

from expert_shell.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, with no display and a history of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def shell(capsys, monkeypatch):
    """Run the program in this process. Lines to pipe in are separated by " / "."""

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed.replace(" / ", "\n")))
        capsys.readouterr()
        status = main([*map(str, arguments)])
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def lenses():
    return example("lenses")[1]


@pytest.fixture(scope="session", params=[Chromium, Firefox], ids=["by_chromium", "by_firefox"])
def browser(request, tmp_path_factory):
    paths = [*map(shutil.which, request.param.programs)]
    if not all(paths):
        pytest.skip(f"This needs {' and '.join(request.param.programs)}")
    with request.param(*paths, tmp_path_factory.mktemp("browser")) as opened:
        yield opened


def pytest_collection_modifyitems(items):
    """Logic is the same in any browser, so Firefox takes three of a test's seeds or named trees."""
    cases = defaultdict(list)
    for item in items:
        given = item.callspec.params if hasattr(item, "callspec") else {}
        if given.get("browser") is Firefox and given.keys() & {"seed", "name"}:
            cases[item.function].append(item)
    spare = {
        item for each in cases.values() for item in {*each} - {*each[:: math.ceil(len(each) / 3)]}
    }
    items[:] = [item for item in items if item not in spare]

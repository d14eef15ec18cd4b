"""The bundled examples, which are found by name."""

import os
from importlib import import_module
from pathlib import Path

EXAMPLES = {
    "lenses": "lenses.txt",
    "fish": "fish.csv",
    "weather": "weather.csv",
    "soybean": "soybean.csv",
    "penguins": "penguins.csv",
    "pump": "pump.csv",
    "trees": "trees.csv",
    "repairs": "repairs.csv",
}


def example_path(name: str) -> Path:
    return Path(str(import_module("expert_shell.data").__file__)).with_name(EXAMPLES[name])


def example_named(name: object) -> Path | None:
    """Return the table of the example that a name means. A real file comes first."""
    if isinstance(name, str) and name.lower() in EXAMPLES and not os.path.isfile(name):
        return example_path(name.lower())
    return None

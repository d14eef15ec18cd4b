"""The largest inputs that are accepted. docs/format-and-limits.md lists them for users."""

from knowledge.errors import InputError

TABLE_BYTES = 2_000_000_000
WORKBOOK_BYTES = 1_000_000_000  # once unpacked
WORKBOOK_CELLS = 50_000_000  # in the rectangle that a sheet uses
TEXT_BYTES = 100_000_000  # a profile, a script or an answer file
ROWS = 20_000_000
COLUMNS = 20_000
CELLS = 500_000_000
CELL_LENGTH = 100_000
WRITTEN_ROWS = 50_000  # of rules or of a key
LINKED_TABLES = 100
ROW_BITS = 2_000_000_000  # a column's values times those rows
DMN_BYTES = 50_000_000
DMN_DEPTH = 100  # of its XML
DMN_DECISIONS = 1_000

PICKLE_BYTES = 500_000_000
DICT_TEXT_BYTES = 5_000_000
PICKLE_STEPS = 1_000_000
NODES = 5_000_000
DEPTH = 5_000


def enforce(what: str, amount: float, limit: int) -> None:
    """Refuse an amount that is over its limit."""
    if amount > limit:
        raise InputError(f"Too many {what}: the limit is {limit:,}.")

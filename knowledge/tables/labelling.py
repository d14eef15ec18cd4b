"""Gives a table's outcomes and details the labels that a profile has under their columns."""

from dataclasses import replace

from knowledge.errors import InputError
from knowledge.files import naming
from knowledge.model.attributes import Heading
from knowledge.tables.profile import Profile
from knowledge.tables.table import Table, WrittenTable
from knowledge.tables.taught import AnyTable
from knowledge.text import Vocabulary, value_key


def labelled(table: AnyTable, profile: Profile, *, is_linked: bool = False) -> AnyTable:
    """A label that fits no cell earns a note, unless it may be for another linked table."""
    columns, notes = Vocabulary([table.target, *table.details]), []
    headings = dict(table.headings)
    for name, section in profile.attributes.items():
        if (column := columns.get(name)) is None:
            continue
        cells, own = Vocabulary(_cells(table, column)), headings.get(column, Heading())
        labels = dict(own.labels)
        for text, label in section.get("labels", {}).items():
            if cell := cells.get(text):
                labels[cell] = label
            elif not is_linked:
                notes.append(f"The label '{label}' is not used. {cells.unknown(text, column)}")
        headings[column] = Heading(section.get("label", own.label), labels)
    by_column = headings.get(table.target, Heading()).labels
    outcomes = (o._replace(label=o.label or by_column.get(o.name, "")) for o in table.outcomes)
    table = replace(table, outcomes=(*outcomes,), headings=headings)
    refuse_lookalikes(table, profile)
    return replace(table, remarks=(*table.remarks, *notes))


def refuse_lookalikes(table: Table, profile: Profile) -> None:
    """A label must not pass for another outcome, or for another detail."""
    outcomes = {each.name: each.label for each in table.outcomes}
    details = {name: table.headings.get(name, Heading()).label for name in table.details}
    for kind, labels in ("outcomes", outcomes), ("details", details):
        shown = {value_key(name): name for name in labels}
        for name, label in labels.items():
            if label and shown.setdefault(value_key(label), name) != name:
                with naming(profile.path or table.path):
                    raise InputError(f"Two {kind} read '{label}'.")


def _cells(table: Table, column: str) -> list[str]:
    if column == table.target:
        return [each.name for each in table.outcomes]
    rows = table.rows if isinstance(table, WrittenTable) else table.outcomes
    return [*dict.fromkeys(row.details[column] for row in rows if column in row.details)]

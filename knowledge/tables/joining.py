"""Makes linked tables agree on the attributes that they share, so that each is asked just once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from knowledge.errors import InputError
from knowledge.linked.links import Links, reached, value_of
from knowledge.model.attributes import Attribute, Heading, Outcome
from knowledge.model.tree import RULES
from knowledge.options import ALL, SUM
from knowledge.tables.labelling import labelled, refuse_lookalikes
from knowledge.tables.profile import Profile, Section, in_profile
from knowledge.tables.table import LinkedTable, Meanings, Table, WrittenTable
from knowledge.tables.taught import questions_taught
from knowledge.text import Vocabulary, fold, listing
from knowledge.values.choices import Choices
from knowledge.values.conditions import EVERY_NUMBER, any_overlap
from knowledge.values.marks import ANYTHING_ELSE, OTHER
from knowledge.values.units import unit_of

Sharing = list[tuple[int, Attribute]]  # the tables that have one attribute, and each one's own


def reading_alike(tables: Sequence[Table]) -> dict[int, dict[str, Section]]:
    """Return what each table must be told, so that a number is one everywhere, in one unit."""
    totals = {fold(table.target) for table in tables if table.options.policy == SUM}
    found = defaultdict[int, dict[str, Section]](dict)
    for key, sharing in _shared(tables).items():
        if key not in totals and not any(each.is_number for _, each in sharing):
            continue
        units = [each.unit for _, each in sharing if each.unit]
        unit = units[0] if units else ""
        is_in_doubt = unit_of(unit).quantity == "time" or len({*map(unit_of, units)}) > 1
        for index, own in sharing:
            if is_in_doubt and not own.unit:
                raise InputError(
                    f"{own.name} has no unit in {tables[index].title}, and is in {unit} elsewhere. "
                    f'Write its unit, or put unit = "{unit}" {in_profile(own.name)}.'
                )
            if not own.is_number or own.unit != unit:
                found[index][own.name] = {"type": "number", "unit": unit}
    return found


def joined(tables: list[Table], links: list[Links], profile: Profile) -> Table:
    """Each table leads only to later ones. The profile's wording is for all of them."""
    derived = {fold(name) for each in links for name in each.uses}
    for index, table in enumerate(tables):
        for name in table.position.keys() - links[index].uses:
            if fold(name) in derived:
                raise InputError(
                    f"{table.title} has a column {name}, which another table works out. Only rules "
                    "can use such a value. Rename the column, or ignore it."
                )
        tables[index] = _with_inner_outcomes(tables, links, index)
    written = [a for each in tables if isinstance(each, WrittenTable) for a in each.attributes]
    worded = profile.for_outcomes([each.name for table in tables for each in table.outcomes])
    for index, table in enumerate(tables):
        outcomes = (each._replace(**worded.get(fold(each.name), {})) for each in table.outcomes)
        table = replace(table, outcomes=tuple(outcomes))
        tables[index] = labelled(table, profile, is_linked=len(tables) > 1)
    whole = _share_attributes(tables, links, profile)
    for table in tables:
        for heading, taught in questions_taught(table).items():
            known = whole.setdefault(fold(taught.name), taught)
            if known.name != taught.name or {*known.values} != {*taught.values}:
                raise InputError(
                    f"A correction of {table.title} asks {taught.name}, and another table asks it "
                    f"differently. Reword '{heading}' in the file of corrections."
                )
    start, last = tables[0], [tables[index] for index in reached(links, 0)]
    if len(tables) == 1:
        return start
    linked = LinkedTable(
        parts=tuple(tables),
        links=tuple(
            each._replace(uses={whole[fold(name)].name: part for name, part in each.uses.items()})
            for each in links
        ),
        attributes=tuple(whole.values()),
        written_values={fold(value) for each in written for value in each.values},
        outcomes=tuple(_last_outcomes(tables, links, 0).values()),
        target=start.target,
        details=tuple(dict.fromkeys(name for each in last for name in each.details)),
        kind=RULES,
        path=start.path,
        options=start.options,
        left_out={name: why for each in tables for name, why in each.left_out.items()},
        remarks=tuple(note for each in tables for note in each.remarks),
        doubts=tuple(doubt for each in tables for doubt in each.doubts),
        decimal=start.decimal,
        headings=_headings(tables, links, whole),
    )
    refuse_lookalikes(linked, profile)
    return linked


def _headings(
    tables: list[Table], links: list[Links], whole: Mapping[str, Attribute]
) -> dict[str, Heading]:
    """Tables that go to each other share columns, and each knows the labels of its own cells."""
    found: dict[str, Heading] = {}
    for table in tables:
        for column, (label, labels) in table.headings.items():
            known = found.get(column, Heading())
            found[column] = Heading(known.label or label, {**labels, **known.labels})
    for name, inner in (use for each in links for use in each.uses.items()):
        # The outer table may spell the inner one's column in another way.
        found[whole[fold(name)].name] = found.get(tables[inner].target, Heading())
    return found


def _share_attributes(
    tables: list[Table], links: list[Links], profile: Profile
) -> dict[str, Attribute]:
    """Give the tables one attribute for each name, and return those by their folded names."""
    shared, whole = _shared(tables), {}
    for table in tables:
        for column in (each.column for each in table.attributes if each.ticked_in):
            if fold(column) in shared:
                raise InputError(
                    f"{column} holds lists in {table.title}, and one value in another table. "
                    "Give each of its values a column of yes and no there, or rename one."
                )
    names = [sharing[0][1].name for sharing in shared.values()]
    for table in tables:
        others = (table.target, *table.details, *table.left_out)
        names += [name for name in others if fold(name) not in shared]
    sections = profile.for_columns(Vocabulary(names))
    inner = {fold(name): part for each in links for name, part in each.uses.items()}
    for key, sharing in shared.items():
        merged, spellings = _merged(sharing, tables)
        if key in inner:  # Its labels are those of the inner table's outcomes.
            outcomes = _last_outcomes(tables, links, inner[key]).values()
            labels = {merged.vocabulary.get(each.name): each.label for each in outcomes}
            own_labels = {value: label for value, label in labels.items() if value and label}
            merged = replace(merged, labels={**merged.labels, **own_labels})
            section = sections.get(merged.name, {})
            sections[merged.name] = {k: item for k, item in section.items() if k != "label"}
        whole[key] = profile.word_attribute(merged, sections)
        for (index, own), spelled in zip(sharing, spellings, strict=True):
            meanings = _meanings(tables[index], own, spelled, merged.values)
            tables[index] = tables[index].with_shared(own.name, whole[key], meanings)
    return whole


def _shared(tables: Sequence[Table]) -> dict[str, Sharing]:
    found = defaultdict[str, Sharing](list)
    for index, table in enumerate(tables):
        for attribute in table.attributes:
            found[fold(attribute.name)].append((index, attribute))
    return dict(found)


def _last_outcomes(tables: Sequence[Table], links: list[Links], start: int) -> dict[str, Outcome]:
    """Return the outcomes of a table and of those that it goes to, but for each "go to"."""
    found: dict[str, Outcome] = {}
    for index in reached(links, start):
        for each in tables[index].outcomes:
            if each.name not in links[index].goes:
                found.setdefault(each.name, each)
    return found


def _with_inner_outcomes(tables: Sequence[Table], links: list[Links], index: int) -> Table:
    """Make each outcome of an inner table a value of the attribute that it works out."""
    table, (uses, goes) = tables[index], links[index]
    if goes and table.options.policy == ALL:
        raise InputError(f"{table.title} has the policy all, so it cannot go to another table.")
    for name, inner in uses.items():
        attribute, title = table.attributes[table.position[name]], tables[inner].title
        policies = {tables[each].options.policy for each in reached(links, inner)}
        if ALL in policies:
            raise InputError(f"{table.title} needs one {name}, and {title} may give several.")
        values = {each: value_of(attribute, each) for each in _last_outcomes(tables, links, inner)}
        new = [outcome for outcome, value in values.items() if value is None]
        if (attribute.is_number and new) or (SUM in policies and not attribute.is_number):
            raise InputError(
                f"{table.title} and {title} must agree on whether {name} is a number. "
                f"{title} may give {listing(new or ['a total'], 'or', 3)}."
            )
        unused = [each for each in attribute.values if each not in (*values.values(), *OTHER)]
        for outcome in new if unused else ():
            if not Choices((*unused, ANYTHING_ELSE), {}).is_plainly_other(outcome):
                raise InputError(
                    f"{title} gives '{outcome}', where {table.title} has {listing(unused, 'or')} "
                    f"for {name}. Spell it alike in both."
                )
        added = replace(attribute, values=(*new, *attribute.values))
        table = table.with_shared(name, added, _meanings(table, attribute, {}, added.values))
    return table


def _merged(sharing: Sharing, tables: Sequence[Table]) -> tuple[Attribute, list[dict[str, str]]]:
    """Return one attribute for all, and how it spells each table's own values."""
    first, every = sharing[0][1], [each for _, each in sharing]
    where = listing([tables[index].title for index, _ in sharing], most=4)
    if len({(each.is_number, unit_of(each.unit)) for each in every}) > 1:
        raise InputError(f"{first.name} is not of one type and unit in {where}. Rename one.")
    values: list[str] = []
    labels, spellings = dict[str, str](), list[dict[str, str]]()
    has_rest = False
    for index, own in sharing:
        rest = _rest(tables[index], own) if len(sharing) > 1 else [ANYTHING_ELSE]
        spelled = _spelled(own, [v for v in own.values if v not in rest], values, labels)
        values += [value for value in spelled.values() if value not in values]
        labels = {spelled[v]: text for v, text in own.labels.items() if v in spelled} | labels
        spellings.append(spelled)
        has_rest |= len(spelled) < len(own.values)
    if has_rest:
        values.append(ANYTHING_ELSE)
    has_grown = all(len(own.values) < len(values) for own in every)
    if has_grown and any_overlap(Choices(tuple(values), {}).bins.values()):
        raise InputError(f"The choices for {first.name} overlap in {where}. Write them alike.")
    spans = [each.span for each in every if each.span]
    merged = replace(
        next((each for each in every if each.question), first),
        name=first.name,
        values=tuple(values),
        labels=labels,
        span=EVERY_NUMBER if len(spans) > 1 else first.span,
        seams=tuple(dict.fromkeys(seam for each in every for seam in each.seams)),
        takes_others=any(each.takes_others for each in every),
        others_are_declared=all(each.others_are_declared for each in every),
        has_decimal_comma=any(each.has_decimal_comma for each in every),
    )
    return merged, spellings


def _spelled(
    own: Attribute, named: list[str], known: list[str], labels: Mapping[str, str]
) -> dict[str, str]:
    """Spell a table's values as earlier tables did. `2` is not a spelling of `1-3`."""
    choices = Choices(tuple(known), labels)
    find = choices.vocabulary.get if choices.bins else choices.spelled
    spelled = {value: find(value) or find(own.label(value)) or value for value in named}
    return spelled if len({*spelled.values()}) == len(named) else {each: each for each in named}


def _rest(table: Table, attribute: Attribute) -> list[str]:
    """Return the values that stand for all that a table does not name."""
    if attribute.is_open or not isinstance(table, WrittenTable):
        return [ANYTHING_ELSE]
    return [value for value in attribute.values if fold(value) in OTHER]


def _meanings(
    table: Table, own: Attribute, spelled: Mapping[str, str], values: Sequence[str]
) -> Meanings:
    """Return which of the shared `values` each of a table's own stands for."""
    rest = _rest(table, own)
    named = {value: [spelled.get(value, value)] for value in own.values if value not in rest}
    unnamed = [value for value in values if [value] not in named.values()]
    return named | dict.fromkeys(rest, unnamed)

"""Finds the decisions of a DMN file that are in use, and which gives what to which."""

from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from knowledge import limits
from knowledge.errors import InputError
from knowledge.model.tree import RULES
from knowledge.options import Options
from knowledge.reading.dmn import by_name, read_definitions
from knowledge.tables.decision import Decision, title_of
from knowledge.tables.table import WrittenTable
from knowledge.text import Vocabulary, clip, fold, listing, tidy
from knowledge.values.marks import ANYTHING_ELSE


def read_dmn(path: Path, options: Options) -> dict[str, WrittenTable]:
    """Return the decisions in use, the starting one first. One that is used has as its target
    the name that its user calls it by, and comes once for each such name."""
    root = read_definitions(path)
    decisions = root.findall("decision")
    start = _start(root, options.sheet)
    first = Decision(root, start)
    sources: dict[str, tuple[Element, int] | str] = {}  # What is asked has its own name here.
    used, tables = [first], [first.as_table(path, first.outputs[0], 0)]
    for user, table in zip(used, tables, strict=True):  # Both grow meanwhile.
        for name in table.position:
            source = _source(root, user.element, name)
            if source and fold(name) not in sources:
                used.append(Decision(root, source[0]))
                tables.append(used[-1].as_table(path, name, source[1]))
            if sources.setdefault(fold(name), source or name) != (source or name):
                raise InputError(
                    f"{user.title}: Two different inputs are called {name}. Rename one, or make "
                    "both require the decision that gives it."
                )

    top, *inner = (_with_all_values(table, tables) for table in tables)
    if fold(top.target) in sources:  # It would seem to be worked out by the table that asks for it.
        top = replace(top, target=f"{top.target} (result)")
    declared = {"kind": RULES, "policy": top.options.policy, "target": top.target}
    for name, given in options.given().items():
        if name in (*declared, "layout", "ignore") and given != declared.get(name):
            raise InputError(f"A DMN file says itself how it is read. Leave out --{name}.")
    read = {each.element for each in used}
    unread = listing([title_of(each) for each in decisions if each not in read])
    remark = f"Not read, since {top.title} does not use it: {unread}. To start there, give --sheet."
    options = replace(options, policy=top.options.policy)
    named = {top.title: replace(top, options=options, remarks=(remark,) if unread else ())}
    for table in inner:
        title = f"{table.title} ({table.target})" if table.title in named else table.title
        named[title] = replace(table, title=title)
    return named


def _with_all_values(table: WrittenTable, tables: list[WrittenTable]) -> WrittenTable:
    """Name the strings that other tables have for an input, so that none is taken for a slip."""
    for own in (each for each in table.attributes if each.is_open):
        key = fold(own.name)
        named = [each.name for t in tables[1:] if fold(t.target) == key for each in t.outcomes]
        named += [v for t in tables for a in t.attributes if fold(a.name) == key for v in a.values]
        rest = [*(each for each in dict.fromkeys(named) if each not in own.values), ANYTHING_ELSE]
        meanings = {each: [each] for each in own.values} | {ANYTHING_ELSE: rest}
        widened = replace(own, values=(*own.values[:-1], *rest))
        table = table.with_shared(own.name, widened, meanings)
    return table


def _start(root: Element, sheet: str | None) -> Element:
    decisions = root.findall("decision")
    limits.enforce("decisions", len(decisions), limits.DMN_DECISIONS)
    if not decisions:
        raise InputError("This DMN file has no decision.")
    if sheet:
        named = {str(number): each for number, each in enumerate(decisions, 1)}
        named |= {each.get("id", ""): each for each in decisions}
        titled = {title_of(each): each for each in reversed(decisions)}
        name = sheet if sheet in named else Vocabulary(titled).find(sheet, "decision")
        return (named | titled)[name]
    users = {link: each for each in reversed(decisions) for link in _links(root, each)}
    start = decisions[0]
    while (link := f"#{start.get('id')}") in users:
        start = users.pop(link)
    return start


def _links(root: Element, decision: Element) -> list[str]:
    """Return the decisions that one requires. Each in the same file is `#` and its id."""
    links = decision.iterfind("informationRequirement/requiredDecision")
    return [each.get("href", "").removeprefix(root.get("namespace", "")) for each in links]


def _source(root: Element, user: Element, name: str) -> tuple[Element, int] | None:
    """Return the required decision that gives an input, and which output of it does."""
    if name in by_name(root, "inputData/variable"):
        return None
    by_link = {f"#{each.get('id')}": each for each in root.iterfind("decision")}
    found = set()
    for link in _links(root, user):
        if (decision := by_link.get(link)) is None:
            raise InputError(f"{title_of(user)} requires '{clip(link)}', which is not in the file.")
        own = {title_of(decision), decision.get("id"), *by_name(decision, "variable")}
        outputs = [each.get("name", "") for each in decision.iterfind("decisionTable/output")]
        for index, output in enumerate(map(tidy, outputs)):
            if name in (output, *(f"{each}.{output}" for each in own)):
                found.add((decision, index))
        if own & {name, name.partition(".")[0]} and decision not in dict(found):
            found |= {(decision, 0)}
            if outputs and (name not in own or len(outputs) > 1):
                raise InputError(f"{title_of(user)}: {name} is no output of {title_of(decision)}.")
    if len(found) > 1:
        raise InputError(f"{title_of(user)}: Several decisions give {name}. Rename their outputs.")
    return next(iter(found), None)

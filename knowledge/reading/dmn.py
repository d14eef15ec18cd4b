"""Opens a DMN file as XML elements. `tables/dmn.py` says what they mean."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from knowledge import limits
from knowledge.errors import InputError
from knowledge.files import read_bytes
from knowledge.text import tidy

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_ROOT = rb"(?s)\s*+(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+<(?:\w+:)?definitions\s[^>]*omg\.org/spec/DMN/"


def is_dmn(path: Path) -> bool:
    if path.suffix.lower() == ".dmn":
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(5000).lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    return bool(re.match(_ROOT, start))


def read_definitions(path: Path) -> Element:
    """Return the root element. Tags lose their namespace, which differs with DMN's version."""
    from xml.etree.ElementTree import TreeBuilder
    from xml.parsers import expat

    builder, open_tags = TreeBuilder(), list[str]()

    def start(tag: str, attributes: dict[str, str]) -> None:
        if not open_tags and not re.search(r"omg\.org/spec/DMN/\S* definitions$", tag):
            raise InputError("This is XML, but not a file of DMN 1.1 or later.")
        open_tags.append(tag.rpartition(" ")[2])
        limits.enforce("levels of XML", len(open_tags), limits.DMN_DEPTH)
        builder.start(open_tags[-1], attributes)

    def refuse_doctype(*_: object) -> None:  # Only there can an entity be declared.
        raise InputError("This has a DOCTYPE, which is not read. DMN needs none, so delete it.")

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartDoctypeDeclHandler = refuse_doctype
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: builder.end(open_tags.pop())
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(read_bytes(path, limits.DMN_BYTES), True)
    except (expat.ExpatError, LookupError, ValueError) as error:  # The last two are of encodings.
        raise InputError(f"This is not valid XML: {error}.") from None
    return builder.close()


def by_name(element: Element, path: str) -> dict[str, Element]:
    return {tidy(each.get("name", "")): each for each in element.iterfind(path)}


def allowed_values(root: Element, item: Element | None, steps: list[str]) -> Element | None:
    """Return the values that an element's type allows. `steps` lead to a part, as dots do."""
    types, seen = by_name(root, "itemDefinition"), set()
    while item is not None and (item, len(steps)) not in seen:
        seen.add((item, len(steps)))
        for allowed in (*item.findall("allowedValues"), *item.findall("typeConstraint")):
            return allowed
        if steps and steps[0] in (parts := by_name(item, "itemComponent")):
            item, steps = parts[steps[0]], steps[1:]
        else:  # DMN 1.1 puts a prefix before a type's name.
            reference = item.get("typeRef") or item.findtext("typeRef", "")
            item = types.get(tidy(reference.rpartition(":")[2]))
    return None

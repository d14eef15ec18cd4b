"""`NAME.toml` beside a table: its training options, and its wording for a person."""

import json
import math
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from knowledge import limits
from knowledge.consulting.messages import PAGE_WORDS, page_words
from knowledge.errors import InputError, suggestion
from knowledge.files import decode, naming, read_bytes, read_text, update
from knowledge.model.attributes import Attribute, Outcome
from knowledge.model.tree import Language
from knowledge.options import FLAG, LINE, OPTIONS, WORDS, Kind, Options, number, one_of
from knowledge.reading.sources import FRAME
from knowledge.text import Vocabulary, fold, listing, value_key
from knowledge.values.marks import ANYTHING_ELSE

Section = Mapping[str, Any]


@dataclass(frozen=True)
class Profile:
    title: str = ""
    options: Options = field(default_factory=Options)
    attributes: Mapping[str, Section] = field(default_factory=dict)
    outcomes: Mapping[str, Section] = field(default_factory=dict)
    path: Path | None = None
    language: Language = field(default_factory=Language)
    grows: bool = False  # Lessons are written into the table itself.
    uses: tuple[str, ...] = ()  # the files of further tables
    sheets: Mapping[str, Options] = field(default_factory=dict)
    intro: str = ""
    notice: str = ""

    def how_to_read(self, more: Mapping[str, Section]) -> dict[str, Section]:
        """Return what the attributes' sections say of cells, without their wording."""
        own = {
            fold(name): {key: section[key] for key in ("type", "unit", "values") if key in section}
            for name, section in self.attributes.items()
        }
        return own | {fold(name): {**own.get(fold(name), {}), **more[name]} for name in more}

    def with_sections(self, sections: Mapping[str, Section], columns: Vocabulary) -> "Profile":
        """Add to the sections of those columns that a sheet has."""
        attributes = {columns.get(name) or name: each for name, each in self.attributes.items()}
        for name, section in sections.items():
            if column := columns.get(name):
                attributes[column] = {**attributes.get(column, {}), **section}
        return replace(self, attributes=attributes)

    def for_outcomes(self, names: Iterable[str]) -> dict[str, Section]:
        """Return the sections of linked tables' outcomes, by their folded names."""
        return self._respelled(self.outcomes, Vocabulary({*map(fold, names)}), "outcome")

    def for_columns(self, columns: Vocabulary) -> dict[str, Section]:
        """Return the attributes' sections under the table's own spelling of their names."""
        return self._respelled(self.attributes, columns, "column")

    def word_attribute(self, attribute: Attribute, sections: Mapping[str, Section]) -> Attribute:
        """`sections` is what `for_columns` returned."""
        section, kind = sections.get(attribute.name, {}), f"{attribute.name} value"
        if "label" in section:
            with naming(self.path or Path()):
                raise InputError(f"{attribute.name} is asked. Give it a question, not a label.")
        labels = self._respelled(section.get("labels", {}), attribute.vocabulary, kind)
        words = self._respelled(section.get("words", {}), attribute.vocabulary, kind)
        shown = {value_key(value): value for value in attribute.values}
        more = ((value, word) for value, listed in words.items() for word in listed)
        for value, label in (*labels.items(), *more):
            if shown.setdefault(value_key(label), value) != value:
                with naming(self.path or Path()):
                    raise InputError(f"Two values of {attribute.name} read '{label}'.")
        if "range" in section and not attribute.is_number:
            with naming(self.path or Path()):
                raise InputError(f"{attribute.name} is not a number, so it cannot have a range.")
        wording = {key: item for key, item in section.items() if key not in ("type", "values")}
        wording["unit"] = section.get("unit") or attribute.unit
        wording |= {"labels": {**attribute.labels, **labels}, "words": words}
        return replace(attribute, **wording)

    def word_outcomes(self, names: list[str], taught: Path) -> tuple[Outcome, ...]:
        """If there is a file of `taught` corrections, the profile may word their outcomes too."""
        known = Vocabulary(dict.fromkeys(names))
        if taught.exists():
            known = Vocabulary([*known.words, *(n for n in self.outcomes if known.get(n) is None)])
        sections = self._respelled(self.outcomes, known, "outcome")
        return tuple(Outcome(name, **sections.get(name, {})) for name in known.words)

    def _respelled(self, items: Section, names: Vocabulary, kind: str) -> dict[str, Any]:
        """Return items under the table's own spelling of their names."""
        with naming(self.path or Path()):
            return {names.find(name, kind): item for name, item in items.items()}


def profile_path(table: Path) -> Path:
    return table.with_suffix(".toml")


def profile_beside(path: Path) -> Profile:
    return Profile() if path is FRAME else read_profile(profile_path(path))


def read_profile(path: Path) -> Profile:
    """Read a profile. Where there is no such file, the profile is empty."""
    if not path.exists():
        return Profile()
    with naming(path):
        try:
            content = tomllib.loads(read_text(path))
        except (ValueError, RecursionError) as error:
            raise InputError(f"This is not valid TOML: {error}.") from None
        top = _checked(content, _TOP, "")
        attributes = _sections(top.pop("attributes", {}), _ATTRIBUTE, "attributes")
        outcomes = _sections(top.pop("outcomes", {}), _OUTCOME, "outcomes")
        words = _checked(top.pop("words", {}), _WORDS, "words.")
        keys = [*PAGE_WORDS, "sampled_cases"]  # No page says that one, but profiles may hold it.
        page = _checked(top.pop("page", {}), dict.fromkeys(keys, _TEXT), "page.")
        language = Language(top.pop("language", ""), words, page)
        _refuse_double_meanings(words)
        page_words(page)  # A bad placeholder is told at once, and not on export.
        opening = {key: top.pop(key, "") for key in ("intro", "notice")}
        title, grows = top.pop("title", ""), top.pop("grows", False)
        uses, sheets = top.pop("uses", ()), _sections(top.pop("sheets", {}), _OPTIONS, "sheets")
        by_sheet = {name: Options(**each) for name, each in sheets.items()}
        options = Options(**top)
        return Profile(
            title, options, attributes, outcomes, path, language, grows, uses, by_sheet, **opening
        )


def _refuse_double_meanings(words: Mapping[str, tuple[str, ...]]) -> None:
    meanings: dict[str, str] = {}
    for meaning, listed in words.items():
        for word in listed:
            if (other := meanings.setdefault(fold(word), meaning)) != meaning:
                raise InputError(f"'{word}' is a word for both {other} and {meaning}.")


def starter_profile(
    title: str, options: Options, attributes: tuple[Attribute, ...], outcomes: tuple[Outcome, ...]
) -> str:
    """Return a profile that changes nothing until its blanks are filled in."""
    lines = [f"title = {as_toml(title)}", 'intro = ""', 'notice = ""']
    lines += [f"{key} = {as_toml(value)}" for key, value in options.given().items()]
    for attribute in attributes:
        lines += ["", f"[attributes.{as_toml(attribute.name)}]"]
        lines += [f"question = {as_toml(attribute.prompt)}", 'help = ""']
        if attribute.is_number:
            lines.append(f"unit = {as_toml(attribute.unit)}")
        else:
            pairs = (f"{as_toml(value)} = {as_toml(value)}" for value in attribute.in_order[:12])
            lines.append(f"# labels = {{ {', '.join(pairs)} }}")
        lines.append("# cost = 1")
    for outcome in outcomes:
        name = as_toml(outcome.name)
        lines += ["", f"[outcomes.{name}]", f"# label = {name}", 'advice = ""', "# importance = 1"]
    return "\n".join(lines) + "\n"


def add_options(path: Path, options: Mapping[str, Any]) -> None:
    """Put options at the top of a profile, below any opening comment. All else stays as it is."""

    def revised() -> bytes:
        text = decode(read_bytes(path, limits.TEXT_BYTES)) if path.exists() else ""
        for key in options.keys() & map(str.lower, tomllib.loads(text)):
            raise InputError(f"It has a {key} already, so it is left as it is.")
        comment, line_end = re.findall(r"\A(?:#.*\n)*", text)[0], "\r\n" if "\r\n" in text else "\n"
        added = "".join(f"{key} = {as_toml(value)}{line_end}" for key, value in options.items())
        return (comment + added + text.removeprefix(comment)).encode()

    update(path, revised)


def in_profile(name: str) -> str:
    """Say where an attribute's settings go."""
    return f"under [attributes.{as_toml(name)}] in the profile"


def as_toml(value: object) -> str:
    """JSON's strings, numbers and lists are TOML's too, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _sections(group: Section, kinds: dict[str, Kind], prefix: str) -> dict[str, Section]:
    return {name: _checked(each, kinds, f"{prefix}.{name}.") for name, each in group.items()}


def _checked(section: object, kinds: dict[str, Kind], prefix: str) -> dict[str, Any]:
    if not isinstance(section, dict):
        raise InputError(f"{prefix[:-1]} must be a section: [{prefix[:-1]}].")
    checked = {}
    for written, value in section.items():
        key = written.lower().replace("-", "_")
        if key not in kinds:
            hint = suggestion(key, kinds) or f" The keys here are {listing([*kinds], most=None)}."
            if prefix and key in _TOP:
                hint = " Move it to the top of the file, above the first line in square brackets."
            raise InputError(f"Unknown key '{prefix}{written}'.{hint}")
        checked[key] = kinds[key].checked(prefix + written, value)
    return checked


def _table_of(kind: Kind, example: str) -> Kind:
    """Return the kind of a table whose items are all of one kind, with no empty text."""

    def read(value: Any) -> dict[str, Any] | None:
        if not isinstance(value, dict):
            return None
        items = {key: kind.read(item) for key, item in value.items()}
        return items if all(item and all(item) for item in items.values()) else None

    return Kind(f"a table such as {example}", read)


def _values(value: Any) -> tuple[str, ...] | None:
    """Return them with "anything else" last, wherever it was listed."""
    values = WORDS.read(value) or ()
    named = tuple(each for each in values if fold(each) != ANYTHING_ELSE)
    if not named or not all(named) or len({*values}) < len(values):
        return None
    return named if named == values else (*named, ANYTHING_ELSE)


def _range(value: Any) -> tuple[float, float] | None:
    ends = [*map(number(-math.inf, math.inf).read, value)] if isinstance(value, list) else []
    is_range = len(ends) == 2 and None not in ends and ends[0] < ends[1]
    return (ends[0], ends[1]) if is_range else None


def _language_tag(value: Any) -> str | None:
    is_tag = isinstance(value, str) and re.fullmatch(r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8})*", value)
    return value if is_tag else None


_TEXT = Kind("text in quotes", lambda value: value.strip() if isinstance(value, str) else None)
_SECTIONS = Kind("a group of sections", lambda value: value if isinstance(value, dict) else None)

_OPTIONS = {name: option.kind for name, option in OPTIONS.items()}
_TOP = {
    "title": LINE,
    "intro": _TEXT,
    "notice": _TEXT,
    "grows": FLAG,
    "language": Kind('a language tag such as "de" or "pt-BR"', _language_tag),
    "words": _SECTIONS,
    "page": _SECTIONS,
    **_OPTIONS,
    "uses": WORDS,
    "sheets": _SECTIONS,
    "attributes": _SECTIONS,
    "outcomes": _SECTIONS,
}
_ATTRIBUTE = {
    "type": one_of("choice", "number"),
    "question": _TEXT,
    "label": LINE,
    "help": _TEXT,
    "unit": LINE,
    "range": Kind("the lowest and the highest number, such as [0, 120] or [0, inf]", _range),
    "values": Kind('a list of different values, such as ["red", "amber"]', _values),
    "labels": _table_of(LINE, '{ y = "yes" }'),
    "words": _table_of(WORDS, '{ high = ["raised", "up"] }'),
    "cost": number(0, 1e6),
}
_WORDS = dict.fromkeys(("yes", "no", "unknown"), WORDS)
_OUTCOME = {"label": LINE, "advice": _TEXT, "importance": number(0.001, 1e6)}

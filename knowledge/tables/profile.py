"""`NAME.toml` beside a table: its training options, and its wording for a person."""

import json
import re
import tomllib
from collections.abc import Mapping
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
from knowledge.reading.sheet import FRAME
from knowledge.text import Vocabulary, fold, listing, tidy, value_key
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

    def for_columns(self, columns: Vocabulary) -> dict[str, Section]:
        """Return the attributes' sections under the table's own spelling of their names."""
        return {self._find(columns, n, "column"): part for n, part in self.attributes.items()}

    def word_attribute(self, attribute: Attribute, section: Section) -> Attribute:
        kind = f"{attribute.name} value"
        labels = {
            self._find(attribute.vocabulary, value, kind): label
            for value, label in section.get("labels", {}).items()
        }
        words = {
            self._find(attribute.vocabulary, value, kind): listed
            for value, listed in section.get("words", {}).items()
        }
        shown = {value_key(value): value for value in attribute.values}
        more = ((value, word) for value, listed in words.items() for word in listed)
        for value, label in (*labels.items(), *more):
            if shown.setdefault(value_key(label), value) != value:
                with naming(self.path or Path()):
                    raise InputError(f"Two values of {attribute.name} read '{label}'.")
        wording = {key: item for key, item in section.items() if key not in ("type", "values")}
        wording["unit"] = section.get("unit") or attribute.unit
        wording |= {"labels": {**attribute.labels, **labels}, "words": words}
        return replace(attribute, **wording)

    def word_outcomes(self, names: list[str], *, may_add: bool) -> tuple[Outcome, ...]:
        """`may_add` leaves room for outcomes that only taught corrections have."""
        known = Vocabulary(names)
        if may_add:
            names = names + [name for name in self.outcomes if known.get(name) is None]
            known = Vocabulary(names)
        sections = {self._find(known, n, "outcome"): part for n, part in self.outcomes.items()}
        return tuple(Outcome(name, **sections.get(name, {})) for name in names)

    def _find(self, vocabulary: Vocabulary, name: str, kind: str) -> str:
        with naming(self.path or Path()):
            return vocabulary.find(name, kind)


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
        attributes = {
            name: _checked(section, _ATTRIBUTE, f"attributes.{name}.")
            for name, section in top.pop("attributes", {}).items()
        }
        outcomes = {
            name: _checked(section, _OUTCOME, f"outcomes.{name}.")
            for name, section in top.pop("outcomes", {}).items()
        }
        language = Language(
            top.pop("language", ""),
            _checked(
                top.pop("words", {}), dict.fromkeys(("yes", "no", "unknown"), WORDS), "words."
            ),
            _checked(top.pop("page", {}), dict.fromkeys(PAGE_WORDS, _TEXT), "page."),
        )
        _refuse_double_meanings(language.words)
        page_words(language.page)  # A bad placeholder is told at once, and not on export.
        title, grows = top.pop("title", ""), top.pop("grows", False)
        return Profile(title, Options(**top), attributes, outcomes, path, language, grows)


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
    lines = [f"title = {as_toml(title)}"]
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
        lines += ["", f"[outcomes.{as_toml(outcome.name)}]", 'advice = ""', "# importance = 1"]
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


def as_toml(value: object) -> str:
    """JSON's strings, numbers and lists are TOML's too, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _checked(section: object, kinds: dict[str, Kind], prefix: str) -> dict[str, Any]:
    if not isinstance(section, dict):
        raise InputError(f"{prefix[:-1]} must be a section: [{prefix[:-1]}].")
    checked = {}
    for written, value in section.items():
        key = written.lower().replace("-", "_")
        if key not in kinds:
            hint = suggestion(key, kinds) or f" The keys here are {listing([*kinds], most=None)}."
            raise InputError(f"Unknown key '{prefix}{written}'.{hint}")
        checked[key] = kinds[key].checked(prefix + written, value)
    return checked


def _labels(value: Any) -> dict[str, str] | None:
    if isinstance(value, dict) and all(isinstance(v, str) and tidy(v) for v in value.values()):
        return {key: tidy(label) for key, label in value.items()}
    return None


def _values(value: Any) -> tuple[str, ...] | None:
    """Return them with "anything else" last, wherever it was listed."""
    values = WORDS.read(value) or ()
    named = tuple(each for each in values if fold(each) != ANYTHING_ELSE)
    if not named or not all(named) or len({*values}) < len(values):
        return None
    return named if named == values else (*named, ANYTHING_ELSE)


def _words(value: Any) -> dict[str, tuple[str, ...]] | None:
    words = (
        {key: WORDS.read(each) for key, each in value.items()} if isinstance(value, dict) else {}
    )
    return words if isinstance(value, dict) and all(w and all(w) for w in words.values()) else None


def _language_tag(value: Any) -> str | None:
    is_tag = isinstance(value, str) and re.fullmatch(r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8})*", value)
    return value if is_tag else None


_TEXT = Kind("text in quotes", lambda value: value.strip() if isinstance(value, str) else None)
_SECTIONS = Kind("a group of sections", lambda value: value if isinstance(value, dict) else None)

_TOP = {
    "title": LINE,
    "grows": FLAG,
    "language": Kind('a language tag such as "de" or "pt-BR"', _language_tag),
    "words": _SECTIONS,
    "page": _SECTIONS,
    **{name: option.kind for name, option in OPTIONS.items()},
    "attributes": _SECTIONS,
    "outcomes": _SECTIONS,
}
_ATTRIBUTE = {
    "type": one_of("choice", "number"),
    "question": _TEXT,
    "help": _TEXT,
    "unit": LINE,
    "values": Kind('a list of different values, such as ["red", "amber"]', _values),
    "labels": Kind('a table such as { y = "yes" }', _labels),
    "words": Kind('a table such as { high = ["raised", "up"] }', _words),
    "cost": number(0, 1e6),
}
_OUTCOME = {"advice": _TEXT, "importance": number(0.001, 1e6)}

"""Takes the answers in a line. What is in doubt is put to a person, and is an error in a file."""

from collections.abc import Callable, Generator, Iterator, Sequence

from expert_shell.conversation.interview import Interview
from expert_shell.conversation.session import Session
from expert_shell.output.replies import Aside, Note, Reply
from knowledge.answering.answers import (
    Answer,
    Answers,
    NotAValue,
    describe_answer,
    describe_far_out,
    is_far_out,
    write_answer,
)
from knowledge.answering.understanding import (
    Heard,
    Unclear,
    as_anything_else,
    attribute_meant,
    doubt_menu_number,
    doubt_typed_facts,
    offer_anything_else,
    read_facts,
    understand,
)
from knowledge.errors import InputError
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Tree
from knowledge.text import Vocabulary, listing
from knowledge.values.numerals import write_number
from knowledge.values.scale import AmbiguousNumber

Reader = Callable[[Tree, str], Heard]


def split_fact(tree: Tree, line: str) -> tuple[str, str] | None:
    """Split `ATTRIBUTE = VALUE`, if the tree has that name. Either side may hold an equals sign."""
    position = line.find("=")
    while 0 < position < 1000:
        name = line[:position]
        if tree.attribute_names.get(name) or Vocabulary(tree.lists).get(name):
            return name, line[position + 1 :]
        position = line.find("=", position + 1)
    return None


def read_fact(tree: Tree, line: str) -> Heard:
    if (parts := split_fact(tree, line)) and (facts := read_facts(tree, *parts)):
        return Heard(facts)
    name = tree.attribute(line.partition("=")[0]).name
    raise InputError(f"Give a value, as in: {name} = VALUE")


def read_loose_fact(tree: Tree, text: str) -> Heard:
    """After `change` or `whatif`, the name may be cut short, and the equals sign left out."""
    if split_fact(tree, text):
        return read_fact(tree, text)
    name, sign, value = text.partition("=")
    splits = [(name, value)] if sign else []
    words = [] if attribute_meant(tree, name) else text.split()[:50]
    splits += [(" ".join(words[:i]), " ".join(words[i:])) for i in range(len(words) - 1, 0, -1)]
    for start, rest in splits:
        if attribute := attribute_meant(tree, start):
            is_value = attribute.vocabulary.get(rest) is not None
            answer = understand(tree, attribute, rest if is_value else rest.removeprefix("to "))
            return Heard({attribute.name: answer})
    attribute = attribute_meant(tree, name) or tree.attribute(name)
    raise InputError(f"Give a value, as in: {attribute.name} = VALUE")


def is_asking(session: Session, line: str) -> bool:
    """Whether a person has typed a question of their own, such as "what does that mean?"."""
    from knowledge.answering.sentences import is_question

    return session.is_typed and is_question(line)


def take(
    session: Session, interview: Interview, line: str, read: Reader, asked: Attribute | None = None
) -> Iterator[Reply]:
    """Go on from `interview` with a line's answers. Without `asked`, they are given by name."""
    tree = interview.consultation.tree
    try:
        facts = yield from _read(session, tree, line, read, asked)
    except Unclear as doubt:
        if not session.is_typed:
            raise
        attribute = interview.question or tree.attribute(next(iter(doubt.facts)))
        session.interview = interview.reopening(attribute)._replace(unclear=doubt)
        yield from _note_unread(doubt.unread)
        return
    if not (asked and [*facts] == [asked.name]):
        yield from take_facts(session, interview, facts)
        return
    answer = facts[asked.name]
    if not (session.is_replay or line == write_answer(answer) or asked.vocabulary.get(line)):
        yield Aside(f"({_echo(asked, answer)})")
    is_far = is_far_out(tree, asked, answer, is_typed=session.is_typed)
    session.interview = _given(interview, asked, answer, needs_yes=is_far and bool(line))


def take_facts(session: Session, interview: Interview, facts: Answers) -> Iterator[Reply]:
    """Take answers by name. A person confirms the first far-out number, and others get a note."""
    consultation = interview.consultation
    attributes = [*map(consultation.tree.attribute, facts)]
    far_out = [each for each in attributes if is_far_out(consultation.tree, each, facts[each.name])]
    queried = far_out.pop(0) if far_out and session.is_typed else None
    yield from (Note(describe_far_out(each, facts[each.name])) for each in far_out)
    if not session.is_replay:
        shown = [f"{each.name} is {_echo(each, facts[each.name])}" for each in attributes]
        yield Aside(f"({listing(shown)})")
    if taken := {each.name: facts[each.name] for each in attributes if each is not queried}:
        interview = interview.then(consultation.with_answers({**consultation.answers, **taken}))
    if queried:
        interview = _given(interview, queried, facts[queried.name], needs_yes=True)
    session.interview = interview


def _echo(attribute: Attribute, answer: Answer) -> str:
    """A converted number has six figures. It is shown with three, as on the page."""
    if isinstance(answer, float) and answer not in (round(answer, 2), float(f"{answer:.5g}")):
        short = float(f"{answer:.3g}") if abs(answer) < 100 else round(answer)
        return f"about {attribute.measure(short)}"
    return describe_answer(attribute, answer)


def _given(interview: Interview, asked: Attribute, answer: Answer, *, needs_yes: bool) -> Interview:
    if needs_yes and answer != interview.queried:  # To give it twice is to confirm it.
        return interview.reopening(asked, queried=answer)
    return interview.given(asked, answer)


def _read(
    session: Session, tree: Tree, line: str, read: Reader, asked: Attribute | None
) -> Generator[Reply, None, Answers]:
    """This is where a person, a script and an answer file are read differently."""
    if session.is_typed and asked and (doubt := doubt_menu_number(tree, asked, line)):
        raise doubt
    try:
        facts, unread = read(tree, line)
    except NotAValue as unnamed:
        attribute = unnamed.attribute
        if session.is_typed and attribute.is_open and not is_asking(session, line):
            raise offer_anything_else(tree, attribute, unnamed.text) from None
        # In a file, a bare word that is no value may be the answer to another question.
        if session.is_typed or (asked and not attribute.others_are_declared):
            raise
        facts, unread = as_anything_else(unnamed), ()
        if not attribute.others_are_declared:
            yield Note(unnamed.note)
    except AmbiguousNumber as either:
        # `record` writes 3.125 with a decimal point, so in an answer file that is never 3,125.
        numeral, plain = either.numeral, either.spellings[0]
        is_as_recorded = numeral == write_number(either.numbers[0]) and numeral in line
        if not (session.is_replay and session.feed.path and is_as_recorded) or plain in line:
            raise
        return (yield from _read(session, tree, line.replace(numeral, plain), read, asked))
    yield from _note_unread(unread)
    if session.is_typed and (doubt := doubt_typed_facts(tree, facts, line)):
        raise doubt
    return facts


def _note_unread(parts: Sequence[str]) -> Iterator[Reply]:
    if parts:
        yield Note(Heard({}, parts).note)

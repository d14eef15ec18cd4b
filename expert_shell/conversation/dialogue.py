"""The course of a consultation: taking answers, and saying what comes next."""

from collections.abc import Iterator, Sequence

from expert_shell.conversation import wording
from expert_shell.conversation.interview import Interview
from expert_shell.conversation.lessons import ask_what_matters
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import Source
from expert_shell.output.replies import Aside, Error, Failure, Note, Reply, Say, Text
from knowledge.answering.answers import Answer, Answers, describe_answer, is_far_out, write_answer
from knowledge.answering.understanding import (
    Unclear,
    attribute_meant,
    doubt_menu_number,
    doubt_typed_facts,
    hear,
    is_answer,
    read_facts,
    understand,
    yes_or_no,
)
from knowledge.consultation import Consultation
from knowledge.consulting import consultation_of
from knowledge.errors import InputError
from knowledge.model.attributes import Attribute
from knowledge.model.tree import KEY, RECORDS, Tree
from knowledge.text import clip, fold, listing


def begin(session: Session, source: Source, defaults: dict[str, Answer] | None = None) -> None:
    """Begin a consultation, whose result takes the same form as the last one's."""
    as_json = session.interview is not None and session.interview.as_json
    consultation = consultation_of(source.tree, {})
    session.interview = Interview(source, consultation, defaults=defaults or {}, as_json=as_json)


def end(session: Session) -> Iterator[Reply]:
    """At `---` or the end of a file, a consultation that was begun must be complete."""
    if session.exchange and session.stop_teaching():
        raise InputError("The lesson is not finished, so nothing was taught.")
    if session.interview and session.interview.is_begun:
        concluded(session)
        yield from close(session)


def leave(session: Session) -> Iterator[Reply]:
    """Put the consultation aside for other work. In a script, half of one is an error.

    That error is a reply, and is not raised: the lines below it are meant for the other work.
    """
    try:
        yield from close(session) if session.is_typed else end(session)
    except InputError as error:
        yield Error(f"The consultation above is not finished. {error}")
    session.interview = None


def adopt(session: Session, source: Source) -> Iterator[Reply]:
    """Make a source the current one."""
    earlier = session.source
    if source is earlier:
        return
    source.train()  # A failure here must change nothing.
    if session.is_unsaved and earlier and earlier.path != source.path:
        yield Note(f"The tree from {earlier.name} was not saved. Training grows it again.")
    session.source, session.is_unsaved = source, False


def read_fact(tree: Tree, line: str) -> Answers | None:
    """Read `ATTRIBUTE = VALUE`. Either side may itself hold an equals sign."""
    position = line.find("=")
    while 0 < position < 1000:
        if facts := read_facts(tree, line[:position], line[position + 1 :]):
            return facts
        position = line.find("=", position + 1)
    return None


def needed_fact(tree: Tree, line: str) -> Answers:
    if fact := read_fact(tree, line):
        return fact
    name = tree.attribute(line.partition("=")[0]).name
    raise InputError(f"Give a value, as in: {name} = VALUE")


def fact_in_command(tree: Tree, text: str) -> Answers:
    """After a command the name may be cut short, and the equals sign left out."""
    if fact := read_fact(tree, text):
        return fact
    name, sign, value = text.partition("=")
    splits = [(name, value)] if sign else []
    words = [] if attribute_meant(tree, name) else text.split()[:50]
    splits += [(" ".join(words[:i]), " ".join(words[i:])) for i in range(len(words) - 1, 0, -1)]
    for start, rest in splits:
        if attribute := attribute_meant(tree, start):
            is_value = attribute.vocabulary.get(rest) is not None
            answer = understand(tree, attribute, rest if is_value else rest.removeprefix("to "))
            return {attribute.name: answer}
    attribute = attribute_meant(tree, name) or tree.attribute(name)
    raise InputError(f"Give a value, as in: {attribute.name} = VALUE")


def note_unread(parts: Sequence[str]) -> Iterator[Reply]:
    if parts:
        quoted = [f"'{clip(part)}'" for part in parts]
        yield Note(f"I did not understand {listing(quoted, 'or')}.")


def take_answer(session: Session, attribute: Attribute, text: str) -> Iterator[Reply]:
    """Take a line that answers the open question, or describes the case."""
    interview = session.current_interview()
    tree = interview.consultation.tree
    if interview.unclear or interview.queried is not None:
        verdict = _verdict(interview, attribute, text)
        if verdict is False:
            session.interview = interview.reopening(attribute)
        elif verdict and interview.unclear:
            yield from take_fact(session, interview.unclear.facts)
        elif verdict:
            session.interview = interview.given(attribute, interview.queried)
        if verdict is not None:
            return
    if session.is_typed and (doubt := doubt_menu_number(tree, attribute, text)):
        raise doubt
    facts: Answers = {attribute.name: interview.defaults.get(attribute.name)}
    if text:
        facts, unread = hear(tree, attribute, text, is_opening=not interview.consultation.answers)
        yield from note_unread(unread)
    if session.is_typed and (doubt := doubt_typed_facts(tree, facts, text)):
        raise doubt
    if [*facts] != [attribute.name]:
        yield from take_fact(session, facts)
        return
    answer = facts[attribute.name]
    is_as_typed = text == write_answer(answer) or (text and attribute.vocabulary.get(text))
    if not (session.is_replay or is_as_typed):
        yield Aside(f"({describe_answer(attribute, answer)})")
    take(session, attribute, answer, may_query=bool(text))


def _verdict(interview: Interview, attribute: Attribute, text: str) -> bool | None:
    """Read the reply to a question back. Return None if it is another answer."""
    if not text and interview.unclear:
        return True
    tree = interview.consultation.tree
    is_a_value = fold(text) not in ("yes", "y", "no", "n") and is_answer(tree, attribute, text)
    verdict = yes_or_no(tree, text)
    if is_a_value and verdict is not None:  # "I do" and "no, normal" answer the question itself.
        return verdict if len(text.split()) == 1 and not attribute.vocabulary.get(text) else None
    return verdict


def ask_back(session: Session, doubt: Unclear) -> Iterator[Reply]:
    """Put a doubt to the person. Where there is nobody to ask, it is an error."""
    if not (session.is_typed and session.interview):
        raise doubt
    interview = session.interview
    attribute = interview.question or interview.consultation.tree.attribute(next(iter(doubt.facts)))
    session.interview = interview.reopening(attribute)._replace(unclear=doubt)
    yield from note_unread(doubt.unread)
    yield from go_on(session)


def take_fact(session: Session, facts: Answers) -> Iterator[Reply]:
    """Take answers by name. Nobody is there to confirm a far-out number in a file."""
    interview = session.current_interview()
    consultation = interview.consultation
    attributes = [*map(consultation.tree.attribute, facts)]
    far_out = [each for each in attributes if is_far_out(each, facts[each.name])]
    for each in far_out[1:] if session.is_typed else far_out:
        yield Note(wording.far_out(each, facts[each.name]))
    if not session.is_replay:
        shown = [f"{each.name} is {describe_answer(each, facts[each.name])}" for each in attributes]
        yield Aside(f"({listing(shown)})")
    queried = far_out[0] if far_out and session.is_typed else None
    if taken := {name: each for name, each in facts.items() if not queried or name != queried.name}:
        consultation = consultation.with_answers({**consultation.answers, **taken})
        session.interview = interview.then(consultation)
    if queried:
        take(session, queried, facts[queried.name], may_query=True)


def take(session: Session, attribute: Attribute, answer: Answer, *, may_query: bool) -> None:
    interview = session.current_interview()
    # An answer file has its `yes` lines only where a number is whole spans away.
    is_far = is_far_out(attribute, answer, or_tiny=session.is_typed)
    if may_query and answer != interview.queried and is_far:
        session.interview = interview.reopening(attribute, queried=answer)
    else:
        session.interview = interview.given(attribute, answer)


def go_on(session: Session) -> Iterator[Reply]:
    """Ask the next question, or finish what the questions were for."""
    interview = session.interview
    if session.exchange:
        yield from session.exchange.question()
        return
    if interview is None or (session.is_replay and not interview.suspended):
        return
    if attribute := interview.question:
        if not session.is_replay:
            yield from _another_way(interview)
            yield from wording.question(interview, attribute)
    elif interview.teaching is not None:
        yield from ask_what_matters(interview)
    elif interview.suspended:
        yield from conclude_trial(session)
        yield from ask_again(session)
    elif not interview.is_reported:
        yield from wording.conclusion(interview.consultation)
        if interview.source.grows:
            is_decided = interview.consultation.decided
            yield Say("Is that right?" if is_decided else "Is it one of these?", is_key=True)
        else:
            yield Aside(_next_steps(interview))
        if session.wants_json and session.is_typed:
            yield from close(session)


def _another_way(interview: Interview) -> Iterator[Reply]:
    """Say so, if the last answer made the consultation turn to other attributes."""
    if interview.earlier is None or interview.reopened:
        return
    now, before = interview.consultation, interview.earlier.consultation
    if now.tree.kind == KEY:
        names = [name for name in now.answers.keys() - before.answers if now.answers[name] is None]
    else:
        names = [name for name in now.without if name not in before.without]
    if names:
        yield Aside(f"I'll ask another way, without {listing(names, 'or')}.")


def conclude_trial(session: Session) -> Iterator[Reply]:
    """Give the result of a `whatif`, and return to the consultation that it began from."""
    trial = session.current_interview()
    session.interview = trial.suspended
    yield from wording.conclusion(trial.consultation, is_trial=True)
    yield Aside("Your own answers are as they were.")


def ask_again(session: Session) -> Iterator[Reply]:
    interview = session.interview
    if session.exchange:
        yield from session.exchange.question()
    elif interview and not session.is_replay and (attribute := interview.question):
        yield from wording.question(interview, attribute)
    elif interview and interview.teaching:
        yield from ask_what_matters(interview)


def concluded(session: Session) -> Consultation:
    """Return the consultation, which must have no question left."""
    interview = session.current_interview()
    # Whoever wrote an answer file could not know what a stand-in would ask.
    while session.is_replay and interview.consultation.without and not interview.reopened:
        if (attribute := interview.question) is None:
            break
        session.interview = interview = interview.given(attribute, None)
    if attribute := interview.missing(session.is_replay):
        if interview.queried is not None:
            raise InputError(
                f"{wording.far_out(attribute, interview.queried)} Confirm it with yes."
            )
        raise InputError(f"An answer is missing: {attribute.name} is needed first.")
    return interview.consultation


def expect(session: Session, text: str) -> Iterator[Reply]:
    """Check `=> OUTCOME` against the leading outcome, or `=> undecided`."""
    consultation = concluded(session)
    outcomes = consultation.tree.outcome_names
    if outcomes.get(text) is None and fold(text) == "undecided":
        expected, holds = "undecided", not consultation.decided
    else:
        expected = outcomes.find(text, "outcome")
        holds = expected == consultation.conclusion
    if not holds:
        got = (consultation.conclusion or "no conclusion") + (
            "" if consultation.decided else " (undecided)"
        )
        yield Failure(f"Expected {expected}, got {got}.\n  {wording.path_taken(consultation)}.")
    elif not session.is_replay:
        yield Aside("As expected.")


def close(session: Session) -> Iterator[Reply]:
    """Give the result that is held back until a consultation ends, as later lines may change it."""
    interview = session.interview
    if interview is None or interview.is_reported or interview.missing(session.is_replay):
        return
    session.interview = interview._replace(is_reported=True)
    if session.wants_json:
        yield wording.as_json(interview.consultation)
    elif session.is_replay:
        yield Text(f"{wording.path_taken(interview.consultation)}.")
        yield from wording.conclusion(interview.consultation)


def _next_steps(interview: Interview) -> str:
    consultation = interview.consultation
    unknown = {name for name, answer in consultation.answers.items() if answer is None}
    if consultation.decided or not any(each.name in unknown for each in consultation.tree.asked):
        return "Next: how, whatif, again, rules, plot"
    is_spent = unknown <= set(consultation.without) or consultation.tree.kind != RECORDS
    if is_spent or interview.source.table is None:
        return "Next: change ATTRIBUTE, how, again"
    return "Next: instead (other questions in place of the unknown), change ATTRIBUTE, how, again"

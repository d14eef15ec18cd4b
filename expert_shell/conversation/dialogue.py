"""Begins and ends a consultation, and says what comes next after each line."""

from collections.abc import Iterator

from expert_shell.conversation import wording
from expert_shell.conversation.interview import Interview
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import Source
from expert_shell.output.replies import Aside, Error, Failure, Note, Reply, Say, Text
from knowledge.answering.answers import Answer, describe_far_out
from knowledge.consultation import Consultation
from knowledge.consulting import consultation_of
from knowledge.consulting.messages import Message
from knowledge.errors import InputError
from knowledge.model.tree import JOINT, KEY, RECORDS
from knowledge.text import fold, listing


def begin(session: Session, source: Source, defaults: dict[str, Answer] | None = None) -> None:
    """Begin a consultation, whose result takes the same form as the last one's."""
    as_json = session.interview is not None and session.interview.as_json
    consultation = consultation_of(source.tree, {})
    session.interview = Interview(source, consultation, defaults=defaults or {}, as_json=as_json)


def end(session: Session) -> Iterator[Reply]:
    """At `---` or the end of a file, a consultation that was begun must be complete."""
    if session.teaching or (session.interview and session.interview.is_begun):
        concluded(session)
        yield from close(session)


def leave(session: Session) -> Iterator[Reply]:
    """Drop the consultation, to do other work. In a script, an unfinished one is an error.

    That error is yielded, not raised, so that the other work still begins.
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
    source.train()  # This comes first, so that a failure changes nothing.
    if session.is_unsaved and earlier and earlier.path != source.path:
        yield Note(f"The tree from {earlier.name} was not saved. Training grows it again.")
    session.source, session.is_unsaved = source, False


def go_on(session: Session) -> Iterator[Reply]:
    """Say what the last line has led to, and ask the next question if there is one."""
    interview = session.interview
    if interview and not session.teaching:
        if interview.suspended and not interview.question:
            yield from conclude_trial(session)
        elif not session.is_replay:
            yield from _another_way(interview) if interview.question else _conclude(session)
    yield from ask_again(session)


def _conclude(session: Session) -> Iterator[Reply]:
    interview = session.current_interview()
    if interview.is_reported:
        return
    yield from wording.conclusion(interview.consultation, describes=not interview.source.grows)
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
    if now.is_confirming and now.rows and not before.is_confirming:
        yield Aside("One outcome is left. I'll check it, in case an answer was wrong.")
    elif now.is_confirming and before.rows and not now.rows:
        yield Aside(f"{Message('no_row')} I'll go on with the nearest.")
    if now.tree.kind == KEY:
        names = [name for name in now.answers.keys() - before.answers if now.answers[name] is None]
    else:
        names = [name for name in now.without if name not in before.without]
    if names and not before.is_confirming:
        yield Aside(f"I'll ask another way, without {listing(names, 'or')}.")


def conclude_trial(session: Session) -> Iterator[Reply]:
    """Give the result of a `whatif`, and return to the consultation that it began from."""
    trial = session.current_interview()
    session.interview = trial.suspended
    yield from wording.conclusion(trial.consultation, is_trial=True)
    yield Aside("Your own answers are as they were.")


def ask_again(session: Session) -> Iterator[Reply]:
    interview = session.interview
    if session.teaching:
        yield from session.teaching.question()
    elif interview and not session.is_replay and (attribute := interview.question):
        yield from wording.question(interview, attribute)


def step_back(session: Session) -> Iterator[Reply]:
    """Go back one question in a lesson, or from its first question to the consultation."""
    if session.teaching and not session.teaching.step_back():
        yield Aside("Nothing was taught.")
        if session.interview and session.interview.source.grows:  # A new step is told again.
            session.interview = session.interview.settled()


def concluded(session: Session) -> Consultation:
    """Return the consultation, which must have no question left."""
    if session.stop_teaching():
        raise InputError("The lesson is not finished, so nothing was taught.")
    interview = session.current_interview()
    # Whoever wrote an answer file could not know what a stand-in would ask.
    while session.is_replay and interview.consultation.without and not interview.reopened:
        if (attribute := interview.question) is None:
            break
        session.interview = interview = interview.given(attribute, None)
    if attribute := interview.missing(is_typed=session.is_typed, in_answer_file=session.is_replay):
        if interview.queried is not None:
            raise InputError(
                f"{describe_far_out(attribute, interview.queried)} Confirm it with yes."
            )
        raise InputError(
            f"An answer is missing: {attribute.name} is needed first. {attribute.prompt}"
        )
    return interview.consultation


def expect(session: Session, text: str) -> Iterator[Reply]:
    """Check `=> OUTCOME` against the leading outcome, or `=> undecided`."""
    consultation = concluded(session)
    outcomes = consultation.tree.outcome_names
    if outcomes.get(text) is None and fold(text) == "undecided":
        expected, holds = "undecided", not consultation.decided
    else:
        expected = consultation.tree.conclusion_named(text) or outcomes.find(text, "outcome")
        holds = {*expected.split(JOINT)} == {*(consultation.conclusion or "").split(JOINT)}
    if not holds:
        got = (consultation.conclusion or "no conclusion") + (
            "" if consultation.decided else " (undecided)"
        )
        yield Failure(f"Expected {expected}, got {got}.\n  {wording.path_taken(consultation)}.")
    elif not session.is_replay:
        yield Aside("As expected.")


def close(session: Session) -> Iterator[Reply]:
    """Give the JSON, or a replay's result. These wait until no later line can change them."""
    interview = session.interview
    if interview is None or interview.is_reported:
        return
    if interview.missing(is_typed=session.is_typed, in_answer_file=session.is_replay):
        return
    session.interview = interview._replace(is_reported=True)
    if session.wants_json:
        yield wording.as_json(interview.consultation)
    elif session.is_replay:
        yield Text(f"{wording.path_taken(interview.consultation)}.")
        yield from wording.conclusion(interview.consultation)
    elif interview.question:  # A script has left out a confirming answer.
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

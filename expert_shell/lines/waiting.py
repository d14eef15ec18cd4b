"""Says which exchange is waiting for a line. There is one for each stage of a consultation."""

from collections.abc import Iterator

from expert_shell.conversation import game, hearing
from expert_shell.conversation.exchanges import Exchange
from expert_shell.conversation.interview import Interview
from expert_shell.conversation.session import Session
from expert_shell.lines.registry import COMMANDS
from expert_shell.lines.running import run_line
from expert_shell.output.replies import Reply
from knowledge.answering.understanding import Heard, Unclear, hear, is_answer, yes_or_no
from knowledge.consulting import consultation_of
from knowledge.errors import InputError, suggestion
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Tree
from knowledge.text import clip, fold


def waiting_for(session: Session, line: str) -> Exchange:
    interview, source = session.interview, session.source
    if session.teaching:
        return session.teaching
    if interview and hearing.split_fact(interview.consultation.tree, line):
        return Stage(session, interview)  # A fact: skip the slow choice of the next question.
    if interview and (question := interview.question):
        if interview.source.grows and not (interview.unclear or interview.queried is not None):
            return GameQuestion(session, interview, question)
        is_in_doubt = interview.unclear or interview.queried is not None
        return (Confirmation if is_in_doubt else OpenQuestion)(session, interview, question)
    if interview:
        return (GameGuess if interview.source.grows else Stage)(session, interview)
    if source:
        return NotBegun(session, Interview(source, consultation_of(source.tree, {})))
    return NoTree()


class NoTree(Exchange):
    def take(self, line: str) -> Iterator[Reply]:
        raise _no_command(line)


class Stage(Exchange):
    """Takes only `ATTRIBUTE = VALUE`, as after the conclusion. The other stages extend it."""

    def __init__(self, session: Session, interview: Interview) -> None:
        self.session, self.interview, self.tree = session, interview, interview.consultation.tree

    def claims(self, line: str) -> bool:
        return hearing.split_fact(self.tree, line) is not None

    def take(self, line: str) -> Iterator[Reply]:
        if "=" in line:
            return hearing.take(self.session, self.interview, line, hearing.read_fact)
        hint = suggestion(line.split()[0].removeprefix("/"), COMMANDS)
        raise InputError(
            f"'{clip(line)}' is not a command, and no question is waiting for an answer.{hint}"
        )


class NotBegun(Stage):
    """There is a tree. A fact, or a description of the case, begins a consultation."""

    def take(self, line: str) -> Iterator[Reply]:
        read = hearing.read_fact if "=" in line else self._read_description
        return hearing.take(self.session, self.interview, line, read)

    def _read_description(self, tree: Tree, line: str) -> Heard:
        if " " in line and (heard := hear(tree, None, line, is_opening=True)).facts:
            return heard
        raise _no_command(line)


class OpenQuestion(Stage):
    expects_an_answer = True

    def __init__(self, session: Session, interview: Interview, question: Attribute) -> None:
        super().__init__(session, interview)
        self.question = question

    def claims(self, line: str) -> bool:
        question = self.question
        if not line:  # After `again`, Enter repeats the earlier answer, if the question showed it.
            return question.name in self.interview.defaults and not self.session.is_replay
        if question.vocabulary.get(line) is not None:
            return True
        # "back pain, I think" begins with a value, as well as with a command.
        starts = tuple(f"{fold(question.label(value))} " for value in question.values)
        return f"{fold(line)} ".startswith(starts) and is_answer(self.tree, question, line)

    def understands(self, line: str) -> bool:
        return self._is_answer_or_near(line) or hearing.is_asking(self.session, line)

    def take(self, line: str) -> Iterator[Reply]:
        if "=" in line and not self._is_answer_or_near(line):
            yield from super().take(line)
            return
        try:
            yield from hearing.take(self.session, self.interview, line, self._read, self.question)
        except InputError:
            if not hearing.is_asking(self.session, line):
                raise
            command = COMMANDS["why" if fold(line).startswith("why") else "help"]
            yield from run_line(self.session, command, "")

    def _read(self, tree: Tree, line: str) -> Heard:
        if not line:
            return Heard({self.question.name: self.interview.defaults[self.question.name]})
        return hear(tree, self.question, line, is_opening=not self.interview.consultation.answers)

    def _is_answer_or_near(self, line: str) -> bool:
        try:
            hear(self.tree, self.question, line, is_opening=False)
        except InputError as error:
            return isinstance(error, Unclear) and ("=" not in line or line[0] in "<>")
        return True


class Confirmation(OpenQuestion):
    """Takes yes, no or a new answer to a guess (`unclear`) or an unlikely number (`queried`)."""

    def claims(self, line: str) -> bool:
        if not line and self.interview.unclear:
            return self.interview.unclear.takes_enter
        return super().claims(line)

    def take(self, line: str) -> Iterator[Reply]:
        session, interview, is_confirmed = self.session, self.interview, self._yes_or_no(line)
        if is_confirmed is None:
            yield from super().take(line)
        elif not is_confirmed:
            session.interview = interview.reopening(self.question)
        elif interview.unclear:
            yield from hearing.take_facts(session, interview, interview.unclear.facts)
        else:
            session.interview = interview.given(self.question, interview.queried)

    def _yes_or_no(self, line: str) -> bool | None:
        """Return None for another answer. "I do" and "no, normal" answer the question itself."""
        if not line and self.interview.unclear:
            return True
        is_specific = " " in line or self.question.vocabulary.get(line) is not None
        is_other = is_specific and fold(line) not in ("yes", "y", "no", "n")
        if "=" in line or (is_other and is_answer(self.tree, self.question, line)):
            return None
        return yes_or_no(self.tree, line)


class GameQuestion(OpenQuestion):
    """In the guessing game, a person can add a word that the menu lacks."""

    def take(self, line: str) -> Iterator[Reply]:
        if self.session.is_typed and game.is_new_word(self.tree, self.question, line):
            return self.session.begin_teaching(lambda: game.add_word(self.session, line))
        return super().take(line)


class GameGuess(Stage):
    """The guessing game that `new` begins asks whether its conclusion is right."""

    expects_an_answer = True

    def take(self, line: str) -> Iterator[Reply]:
        if "=" in line or line.startswith("/"):
            return super().take(line)
        return game.take_reply_to_guess(self.session, line)


def _no_command(line: str) -> InputError:
    word = line.split()[0].removeprefix("/")
    hint = suggestion(word, COMMANDS) or " Type help."
    return InputError(f"There is no command '{clip(word)}'.{hint}")

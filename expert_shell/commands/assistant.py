"""The server that `mcp` runs. Only this module needs the protocol's SDK."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from expert_shell.commands.explaining import how, whatif, why
from expert_shell.conversation.interview import Interview
from expert_shell.conversation.session import Feed, Session
from expert_shell.conversation.sources import Source
from expert_shell.conversation.wording import banner
from expert_shell.output.replies import Grid, Reply, Text
from knowledge.consulting import consultation_of
from knowledge.consulting.turns import take_answers
from knowledge.errors import InputError

_CONSULT = """\
Get the next question of an expert's questionnaire, or its result. Nothing is remembered, so send \
every answer so far in `answers`, by the question's `name`. Begin with none.
Ask `question` in the person's own language. Pass on only what the person said: never guess, \
infer or fill in an answer. Send a choice's `value`, a number with the unit that they gave, \
"a or b" if they are torn, or null if they do not know.
An answer in `refused` was not taken. Put its `message` to the person. Send `if_yes` in its place \
only if they agree.
There is no conclusion until `question` is null. Then give the result as it stands, without \
softening it or adding your own: `label`, `urgent`, `advice`, `labelled_details`, `reasons`, \
`descriptions` and `notice`. If `decided` is false, say that it is undecided, and give `reasons` \
and all of `outcomes`, with any that are urgent first."""
_EXPLAIN = """\
Explain a consultation, from the same `answers` as `consult` takes. `why` is the reason for the \
next question, `how` is the reasoning so far, and `whatif` is the fewest changes that give each \
other outcome. Pass on only what the person said, and give the explanation as it stands. \
Only `consult` gives a conclusion."""


def server_for(source: Source) -> MCPServer[Any]:
    tree, start = source.tree, consultation_of(source.tree, {})
    about = "\n".join(filter(None, [banner(tree), tree.intro, tree.notice]))
    server: MCPServer[Any] = MCPServer("expert-shell", instructions=about, log_level="WARNING")
    only_reads = ToolAnnotations(read_only_hint=True, open_world_hint=False)

    # The SDK would run plain functions in threads, and a tree fills its caches without a lock.
    @server.tool(description=f"{about}\n\n{_CONSULT}", annotations=only_reads)
    async def consult(answers: dict[str, Any] | None = None) -> dict[str, Any]:
        try:
            return start.to_dict(answers)
        except InputError as error:
            raise ToolError(str(error)) from None

    @server.tool(description=_EXPLAIN, annotations=only_reads)
    async def explain(answers: dict[str, Any] | None = None) -> dict[str, str]:
        try:
            consultation, refused = take_answers(start, answers or {})
        except InputError as error:
            raise ToolError(str(error)) from None
        if refused:
            raise ToolError(f"{refused[0]['name']} was refused. {refused[0]['message']}")
        session = Session(Feed())
        session.interview = Interview(source, consultation)
        return {
            command.__name__: "\n".join(
                line for reply in command(session, Namespace(text="")) for line in _lines(reply)
            )
            for command in (why, how, whatif)
        }

    return server


def _lines(reply: Reply) -> Iterator[str]:
    if isinstance(reply, Grid):
        yield from (" | ".join(row) for row in (reply.header, *reply.rows) if row)
    else:
        assert isinstance(reply, Text)
        yield reply.text

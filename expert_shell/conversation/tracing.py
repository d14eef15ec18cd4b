"""Words the learning of a tree, node by node."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from expert_shell.output.replies import Outline, Reply, Text
from knowledge.induction.auto import settle_method
from knowledge.induction.tracing import Choice, Group, Split, Trace
from knowledge.induction.training import learn
from knowledge.learned.tree import LEAF
from knowledge.progress import Progress
from knowledge.tables.table import Records
from knowledge.text import amount, counted, listing

_MOST_NODES = 15  # without --depth
_MOST = 6  # attributes at a node, subsets of an attribute, outcomes, and terms of a sum
_BRIEF = (
    "brief splits the cases in two each time, so a gain can be lower than in the gains command. "
    "Tests of one attribute in a row become one question. For the textbook's way, give "
    "--method id3."
)


def traced(table: Records, depth: int | None, progress: Progress) -> list[Reply]:
    method = settle_method(table, table.options)
    trace = Trace(_MOST_NODES // 2 if depth is None else depth)
    options = table.options.overridden(method=method.name)
    tree = learn(replace(table, lessons=()), options, [], progress, trace)
    head = [f"Learning {table.target} by {method.name} ({method.reason})."]
    if is_brief := method.name == "brief":
        head += [_BRIEF, "Each attribute was chosen from a sample."] if table.is_large else [_BRIEF]

    depths = trace.grown.depth[trace.grown.reachable(trace.keeps)]
    up_to = np.bincount(depths).cumsum()  # [depth]: the nodes down to there
    shown = max(int(np.sum(up_to <= _MOST_NODES)) - 1, 1) if depth is None else depth
    forks = int(np.sum(trace.grown.attribute != LEAF))
    pruned = f", and pruning removed {forks - trace.unpruned.sum():,}" if is_brief else ""
    leaves = counted(tree.size.leaves, "leaf", "leaves")
    foot = [f"It made {counted(forks, 'split')}{pruned}. The tree has {leaves}."]
    foot += ["The taught corrections overrule it."] if table.lessons else []
    if shown < len(up_to) - 1:
        foot.append(f"This shows {shown} of {len(up_to) - 1} levels. For more, give --depth N.")
    lines = _lines(trace, method.name, shown, _MOST_NODES if depth is None else None)
    return [Text("\n".join(head)), Outline(lines), Text("\n".join(["", *foot]))]


def _lines(
    trace: Trace, method: str, depth: int, most_branches: int | None
) -> Iterator[tuple[str, str, str]]:
    stack: list[tuple[int, tuple[str, ...]]] = [(0, ())]
    while stack:
        node, path = stack.pop()
        cases, attribute = trace.cases(node), trace.grown.attribute[node]
        where = " and ".join(path) or "At the start"
        yield "", "", ""
        yield "", "    ", f"{where}: {counted(cases.size, 'case')} ({_counts(cases)})"
        if trace.keeps[node] and len(path) == depth:
            yield "  ", "  ", "The rest is not shown."
            continue
        for text in _working(trace, method, node):
            margin = " " * (2 + len(text) - len(text.lstrip()))
            yield margin, margin + "    ", text.lstrip()
        if trace.keeps[node]:
            children = trace.children(node)
            name, shown = trace.table.attributes[attribute].name, children[:most_branches]
            stack += [(child, (*path, f"{name} {test}")) for test, child in reversed(shown)]
            if len(shown) < len(children):
                yield "  ", "  ", f"{len(shown)} of its branches follow. --depth N shows them all."


def _working(trace: Trace, method: str, node: int) -> Iterator[str]:
    cases, choice = trace.cases(node, weighted=True), trace.choice(node)
    attribute, leading = trace.grown.attribute[node], trace.leading_outcome(node)
    if len(cases.by_outcome) == 1:
        yield f"Entropy = 0. Stop, because every case has the same outcome: {leading}."
        return
    if not np.allclose(trace.grower.importance, 1):
        yield f"Weighted by importance, they count as: {_counts(cases)}"
    shares = (_share(each, cases.size) for each in cases.by_outcome.values())
    terms = _series([f"{share} log2({share})" for share in shares], "-")
    yield f"Entropy = -{terms} = {cases.entropy:.3f}"
    splits = trace.splits(choice) if choice else []
    shown = [s for place, s in enumerate(splits) if place < _MOST or s.attribute == attribute]
    for split in shown:
        yield from _subsets(trace, split)
    if choice and (others := int(np.isfinite(choice.scores).sum()) - len(shown)) > 0:
        yield f"Not shown: {counted(others, 'more attribute')}."
    if attribute == LEAF:
        yield f"Stop, because {_why_stop(trace, method, choice)}. The leading outcome: {leading}."
        return
    name = trace.table.attributes[attribute].name
    if choice:
        yield f"Choose {name}{_why_chosen(trace, choice, splits)}."
    elif attribute in trace.grower.limits.ask_first and trace.grown.is_new_question[node]:
        yield f"Choose {name}, whatever its gain, because you asked for it first."
    else:
        yield f"Choose {name}, whatever its gain, to set apart a rare group with a clear outcome."
    if not trace.unpruned[node]:
        yield (
            "Pruning then removed this split and any below it, because they prevent too few "
            f"mistakes. The leading outcome: {leading}."
        )
    elif trace.is_alike[node]:
        yield "This split was then removed, because its branches all go on alike."
    elif not trace.keeps[node]:
        yield "This split was then removed, because every answer gives the same result."


def _subsets(trace: Trace, split: Split) -> Iterator[str]:
    name, known = trace.table.attributes[split.attribute].name, split.known
    terms = [f"{_share(s.size, known.size)} x {s.entropy:.3f}" for _, s in split.subsets]
    gain = f"{known.entropy:.3f} - ({_series(terms, '+')})"
    is_partly_known = split.known_share < 1 - 1e-9
    if is_partly_known:
        gain = f"{split.known_share:.3f} x ({gain})"
    yield f"Gain of {name} = {gain} = {split.gain:.3f}"
    if is_partly_known:
        yield f"  known for {split.known_share:.3f} of the cases, entropy {known.entropy:.3f}"
    for test, cases in split.subsets[:_MOST]:
        yield f"  {name} {test}: {_counts(cases)}, entropy {cases.entropy:.3f}"
    if len(split.subsets) > _MOST:
        yield f"  and {counted(len(split.subsets) - _MOST, 'more value')}"


def _why_stop(trace: Trace, method: str, choice: Choice | None) -> str:
    if choice is None or (method == "id3" and np.isfinite(choice.scores).any()):
        return "only parts of cases with missing values disagree"
    if np.isfinite(choice.scores).any():
        return "the best gain is slight, or no more than chance could give"
    limits, batch = trace.grower.limits, choice.batch
    if batch.level[0] == limits.max_depth or batch.asked.sum() == limits.max_questions:
        return "your limit allows no more questions"
    return "no attribute is left that can split these cases"


def _why_chosen(trace: Trace, choice: Choice, splits: list[Split]) -> str:
    """Only brief ever passes over the highest gain."""
    attribute, best = trace.grown.attribute[choice.batch.ids[0]], splits[0]
    [chosen] = [split for split in splits if split.attribute == attribute]
    if chosen.gain > best.gain - 1e-9:
        is_tie = chosen is best and len(splits) > 1 and splits[1].gain > best.gain - 1e-9
        return ", the leftmost column with the highest gain" if is_tie else ": its gain is highest"
    rival, is_asked = trace.table.attributes[best.attribute].name, choice.batch.asked[0]
    is_limited = trace.grower.limits.longest_path is not None
    if is_limited and attribute == choice.batch.last_asked[0]:
        why = "testing the last attribute again takes no level"
    elif best.score <= chosen.score and trace.table.is_large:
        why = "it did no better in the sample, once chance was allowed for"
    elif best.score <= chosen.score and is_limited:
        why = "it tells no more, once all of their values and chance are allowed for"
    elif best.score <= chosen.score:
        why = "it can be split in more ways, so more of its gain may be chance"
    elif is_asked[attribute] and not is_asked[best.attribute]:
        why = "it needs a new question, and the chosen one was asked above"
    elif is_asked[best.attribute]:
        why = "it was tested above, and a second test must gain more"
    else:
        why = "it has a higher cost, or is missing more often"
    return f". {rival} gains more, but {why}"


def _share(part: float, whole: float) -> str:
    """Parts of cases keep enough digits for the sum to come out on a calculator."""
    return "/".join(
        np.format_float_positional(each, 4, fractional=each >= 1, trim="-")
        for each in (part, whole)
    )


def _counts(cases: Group) -> str:
    counts = [f"{amount(count)} {name}" for name, count in cases.by_outcome.items()]
    more = len(counts) - _MOST
    return listing(counts[:_MOST] + ([counted(more, "more outcome")] if more > 0 else []))


def _series(terms: list[str], sign: str) -> str:
    return f" {sign} ".join(terms[:_MOST] + (["..."] if len(terms) > _MOST else []))

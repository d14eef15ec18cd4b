"""Whether every way that is still open below a node gives the same reply."""

from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from knowledge.arrays import Flags, Ints, indexes
from knowledge.classifying.routing import GAP, UNKNOWN, Router
from knowledge.learned.tree import LEAF, MIXED
from knowledge.tables.table import Cases

Bits = NDArray[np.uint64]
NO_REPLY = -2


def with_replies(common: Ints, owner: Ints, reply: Ints) -> Ints:
    """Return each owner's one reply, or MIXED, once it has some more. It begins as NO_REPLY."""
    some = common.copy()
    some[owner] = reply
    some = np.where(common == NO_REPLY, some, common)
    some[owner.compress(some.take(owner) != reply)] = MIXED
    return some


class Asked:
    """The answers that each case has given so far."""

    def __init__(self, cases: Cases) -> None:
        self.flags: Flags = np.zeros(cases.codes.shape, bool)  # [column, case]
        # [case]: a bit for each definite answer. Columns may share one, so it says "maybe".
        self.known: Bits = np.zeros(len(cases), np.uint64)
        self._codes = cases.codes

    def has(self, column: Ints, case: Ints) -> Flags:
        return self.flags.ravel().take(column * self.flags.shape[1] + case)

    def add(self, column: Ints, case: Ints) -> None:
        self.flags[column, case] = True
        is_definite = (self._codes[column, case] >= 0).astype(np.uint64)
        self.known[case] |= is_definite << (column % 64).astype(np.uint64)

    def add_ways(self, router: Router, fork: Ints, case: Ints) -> None:
        """Add what each case's fork asks, and what those above it do."""
        while fork.size:
            self.add(router.column[fork], case)
            fork, case = router.parent[fork[fork > 0]], case[fork > 0]

    def saved(self, case: Ints) -> tuple[Flags, Bits]:
        return self.flags[:, case], self.known[case]

    def restore(self, case: Ints, saved: tuple[Flags, Bits], chosen: Flags | slice) -> None:
        flags, known = saved
        self.flags[:, case[chosen]], self.known[case[chosen]] = flags[:, chosen], known[chosen]


class Agreement:
    """`replies` has a number for each node: what a case is told if it ends there, or in its gap.

    Most searches end at once. For each node, the two shortest ways to different replies are known,
    and they are both open unless the case has answered something that they ask.
    """

    def __init__(self, router: Router, replies: Ints) -> None:
        self.router, self.replies = router, replies
        # [node]: up to two ways, as the bits of the columns that they ask, by their replies.
        ways = [{reply: 0} for reply in replies.tolist()]
        starts, columns = router.child_start.tolist(), router.column.tolist()
        for fork in np.flatnonzero(router.column != LEAF)[::-1].tolist():
            in_gap = [ways[fork]] if router.has_gap[fork] else []
            below = [*ways[starts[fork] : starts[fork + 1]], *in_gap]
            ways[fork] = _shortest(below, 1 << columns[fork] % 64)
        self.sole = np.array([next(iter(each)) if len(each) == 1 else MIXED for each in ways])
        bits = [reduce(or_, each.values()) if len(each) > 1 else 0 for each in ways]
        self.on_the_ways = np.array(bits, np.uint64)

    def common(self, case: Ints, start: Ints, asked: Asked) -> Ints:
        """Return the one reply that each case can still get from its node down, or MIXED."""
        router, common, known = self.router, self.sole.take(start), asked.known.take(case)
        searched = indexes(self.on_the_ways.take(start) & known != 0)
        case, known, node = case.take(searched), known.take(searched), start.take(searched)
        owner = np.arange(len(case))
        found = np.full(len(case), NO_REPLY)
        while owner.size:
            its = case.take(owner)
            is_asked = asked.has(router.column.take(node), its)
            target = np.where(is_asked, router.step(node, its), UNKNOWN)
            is_open, moves = target == UNKNOWN, indexes(target >= 0)
            in_gaps = indexes((target == GAP) | (is_open & router.has_gap.take(node)))
            found = with_replies(found, owner[in_gaps], self.replies[node[in_gaps]])
            children, of = router.children_of(node.take(opened := indexes(is_open)))
            owner = np.append(owner.take(opened).take(of), owner.take(moves))
            node = np.append(children, target.take(moves))

            is_plain = self.on_the_ways.take(node) & known.take(owner) == 0
            plain = indexes(is_plain)
            found = with_replies(found, owner.take(plain), self.sole.take(node.take(plain)))
            goes_on = indexes(~is_plain & (found.take(owner) != MIXED))
            owner, node = owner.take(goes_on), node.take(goes_on)
        common[searched] = found
        return common


def _shortest(below: list[dict[int, int]], bit: int) -> dict[int, int]:
    ways = sorted((bits.bit_count(), reply, bits) for each in below for reply, bits in each.items())
    shortest: dict[int, int] = {}
    for _, reply, bits in ways:
        if len(shortest) < 2:
            shortest.setdefault(reply, bits | bit)
    return shortest

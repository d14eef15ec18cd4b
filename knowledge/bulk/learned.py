"""What a learned tree concludes of many cases, some of whose answers are not known."""

from typing import NamedTuple

import numpy as np

from knowledge.arrays import Floats, Ints
from knowledge.bulk.forest import BulkTree
from knowledge.model.learned import MIXED, gist_of, leading_outcome


class Replies(NamedTuple):
    """[case]"""

    shares: Floats  # [case, outcome]
    conclusion: Ints
    gist: Ints  # that of every way that is open, or MIXED


def replies_to(tree: BulkTree, case: Ints, *, with_stand_ins: bool = True) -> Replies:
    """Follow every branch at a missing value, and turn to a stand-in where the branches differ."""
    shares = np.zeros((len(case), len(tree.importance)))
    lowest, highest = np.full(len(case), tree.verdict.max()), np.full(len(case), MIXED)
    owner_of = np.zeros(len(tree.cases), np.intp)
    owner_of[case] = np.arange(len(case))
    for reaching, node, share in tree.spread(case):
        owner = owner_of[reaching]
        np.minimum.at(lowest, owner, tree.verdict[node])
        np.maximum.at(highest, owner, tree.verdict[node])
        shares += tree.by_outcome(owner, node, share, len(case))
    likeliest = np.round(shares * tree.importance, 9).argmax(axis=1)
    replies = Replies(
        shares,
        np.where(lowest == highest, leading_outcome(lowest), likeliest),
        np.where(gist_of(lowest) == gist_of(highest), gist_of(lowest), MIXED),
    )

    unsettled = np.flatnonzero((replies.gist == MIXED) & with_stand_ins)
    forks, _ = tree.route(case[unsettled])
    for stand_in, chosen in tree.stand_ins_at(forks):
        theirs = replies_to(stand_in, case[unsettled[chosen]])
        for column, values in zip(replies, theirs, strict=True):
            column[unsettled[chosen]] = values
    return replies

"""Lets `trace` look on while a tree is learned."""

from knowledge.arrays import Flags
from knowledge.induction.growing import Grower
from knowledge.induction.grown import GrownTree


class Watcher:
    """This one ignores what it is told. `tracing.Trace` remembers it."""

    def watch(self, grower: Grower) -> Grower:
        """A grower is about to begin. If several do, the last one's tree is used."""
        return grower

    def finish(self, grown: GrownTree, unpruned: Flags, final: GrownTree, keeps: Flags) -> None:
        """`unpruned` flags forks of `grown`. `keeps` flags those of `final`, the tidied tree."""


NOBODY = Watcher()

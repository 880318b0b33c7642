"""Which commands of a call really ran, given its exit status and output."""

from typing import NamedTuple

from skillcomply.traces.shell import signs
from skillcomply.traces.shell.syntax import Chain, Group, Node, Pipeline, Simple, simple_commands


class Reach(NamedTuple):
    ran: bool
    in_doubt: bool = False


def what_ran(script: Node, succeeded: bool | None, output: str) -> dict[Simple, Reach]:
    walk = _Walk(script, succeeded, output)
    walk.visit(script, Reach(True), succeeded)
    return walk.reached


class _Walk:
    """`known` is a node's exit status, where the call's own status settles it."""

    def __init__(self, script: Node, succeeded: bool | None, output: str) -> None:
        self.output = output
        self.reached: dict[Simple, Reach] = {}
        commands = list(simple_commands(script))
        self.pipefail = any(each.program == "set" and "pipefail" in each.plain for each in commands)
        # Lines that several commands could have printed prove only that the first of them ran.
        firsts = {signs.family(each) or each.program: each for each in reversed(commands)}
        self.said = {each: signs.reported(each, output) for each in commands}
        self.said |= (runs := signs.verdicts_of_test_runs(commands, output))
        self.heard = {each for each in (*firsts.values(), *runs) if self.said[each] is not None}
        self.has_failed = succeeded is False

    def visit(self, node: Node, reach: Reach, known: bool | None) -> bool | None:
        """Records the node's commands and returns its exit status, or None if that is unclear."""
        if isinstance(node, Simple):
            self.reached[node] = reach
            if known is None:
                known = self.said[node]
            return signs.presumed(node, self.output) if known is None else known
        if isinstance(node, Chain):
            return self._chain(node, reach, known)
        if isinstance(node, Group) and node.conditional and not self._was_heard(node):
            reach = Reach(reach.ran, in_doubt=True)
        entry, own_status = reach, isinstance(node, Pipeline) or node.status_known
        statuses = []
        for item in node.items:
            if self._was_heard(item):
                reach = entry
            is_decisive = own_status and item is node.items[-1] and reach.ran
            statuses.append(self.visit(item, reach, known if is_decisive else None))
            if isinstance(node, Group):
                reach = self._after(item, reach)
        if known is not None or not own_status:
            return known if node.items else True
        if isinstance(node, Pipeline) and self.pipefail and False in statuses:
            return False
        return statuses[-1] if statuses else True

    def _after(self, item: Node, reach: Reach) -> Reach:
        """An `exit` may have ended the script."""
        if isinstance(item, Group) and item.subshell:
            return reach
        exits = [self.reached[each] for each in simple_commands(item) if each.program == "exit"]
        if Reach(True) in exits:
            return Reach(False)
        may_have_left = self.has_failed and any(each.in_doubt for each in exits)
        return Reach(False, in_doubt=True) if may_have_left else reach

    def _was_heard(self, node: Node) -> bool:
        return not self.heard.isdisjoint(simple_commands(node))

    def _chain(self, chain: Chain, reach: Reach, known: bool | None) -> bool | None:
        only_and = "||" not in chain.operators
        last = len(chain.items) - 1
        heard = [index for index, item in enumerate(chain.items) if self._was_heard(item)]
        surely_until = -1 if not only_and else last if known else max(heard, default=-1)
        status: bool | None = True
        for index, operator in enumerate(["&&", *chain.operators]):
            item, needs_success = chain.items[index], operator == "&&"
            if index <= surely_until or index in heard or status is needs_success:
                settled = True if index < surely_until else known if index == last else None
                status = self.visit(item, reach, settled)
            elif status is None:
                # Nothing shows whether it ran. In a failed call, trying is not doing.
                likely = needs_success and known is not False
                self.visit(item, Reach(reach.ran and likely, in_doubt=True), None)
            else:
                self.visit(item, Reach(False), None)
        return status if known is None else known

"""One shell call as the parts that grading orders and matches."""

from skillcomply.traces.model import Action, Part
from skillcomply.traces.places import Place
from skillcomply.traces.shell.effects import effects
from skillcomply.traces.shell.outcome import Reach, what_ran
from skillcomply.traces.shell.parse import parse
from skillcomply.traces.shell.signs import complained
from skillcomply.traces.shell.syntax import Group, Node, Simple


def split(
    script: str, succeeded: bool | None, output: str, place: Place
) -> tuple[tuple[Part, ...], Place]:
    """The call's parts in the order in which they run, and where it leaves the shell."""
    tree = parse(script)
    reached = what_ran(tree, succeeded, output)
    parts: list[Part] = []

    def visit(node: Node, place: Place) -> Place:
        if not isinstance(node, Simple):
            inside = place
            for item in node.items:
                inside = visit(item, inside)
            return place if isinstance(node, Group) and node.subshell else inside
        parts.append(_part(node, reached[node], place))
        moves = node.program in ("cd", "pushd") and node.arguments and reached[node].ran
        return place.enter(node.arguments[-1]) if moves and not complained(node, output) else place

    end = visit(tree, place)
    return tuple(parts) or (Part(actions=frozenset({"shell"}), command=""),), end


def _part(command: Simple, reach: Reach, place: Place) -> Part:
    done = effects(command)
    reads, writes = tuple(map(place.path, done.reads)), tuple(map(place.path, done.writes))
    applies: dict[Action, object] = {
        "shell": True,
        "read": reads,
        "edit": writes,
        "search": done.searches,
    }
    typed = " ".join(word.source for word in command.words)
    in_full = " ".join([typed, *command.redirects]).strip()
    with_prefix = " ".join([*(word.source for word in command.prefix), in_full])
    return Part(
        actions=frozenset(action for action, holds in applies.items() if holds),
        command=with_prefix,
        spellings=tuple(dict.fromkeys((typed, command.plain, in_full, with_prefix))),
        reads=reads,
        writes=writes,
        paths=tuple(dict.fromkeys((*writes, *reads, *map(place.path, done.mentions)))),
        content=done.content,
        ran=reach.ran,
        in_doubt=reach.in_doubt,
    )

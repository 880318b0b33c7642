"""One shell call as the parts that grading orders and matches."""

import re

from skillcomply.traces.model import Action, Part, actions
from skillcomply.traces.packing import pack
from skillcomply.traces.places import Place
from skillcomply.traces.shell.effects import effects
from skillcomply.traces.shell.outcome import Reach, what_ran
from skillcomply.traces.shell.parse import parse
from skillcomply.traces.shell.signs import complained
from skillcomply.traces.shell.syntax import Group, Node, Simple

_SKILL_FILE = re.compile(r"([^/*?$]+)/SKILL\.md$")


def split(
    script: str, succeeded: bool | None, output: str, place: Place, loads_skills: bool = False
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
        may_load = loads_skills and "SKILL.md" in script and not complained(node, output)
        parts.append(_part(node, reached[node], place, may_load))
        moves = node.program in ("cd", "pushd") and node.arguments and reached[node].ran
        return place.enter(node.arguments[-1]) if moves and not complained(node, output) else place

    end = visit(tree, place)
    return tuple(parts) or (Part(actions=actions("shell"), command=""),), end


def _part(command: Simple, reach: Reach, place: Place, loads_skills: bool) -> Part:
    done = effects(command)
    reads, writes = tuple(map(place.path, done.reads)), tuple(map(place.path, done.writes))
    skills = filter(None, map(_SKILL_FILE.search, reads)) if loads_skills and not writes else ()
    names = tuple(found[1] for found in skills)
    applies: dict[Action, object] = {
        "shell": True,
        "read": reads,
        "edit": writes,
        "search": done.searches,
        "skill": names,
    }
    typed = " ".join(word.source for word in command.words)
    in_full = " ".join([typed, *command.redirects]).strip()
    with_prefix = " ".join([*(word.source for word in command.prefix), in_full])
    return Part(
        actions=actions(*(action for action, holds in applies.items() if holds)),
        command=with_prefix,
        spellings=tuple(dict.fromkeys((typed, command.plain, in_full, with_prefix))),
        reads=reads,
        writes=writes,
        paths=tuple(dict.fromkeys((*writes, *reads, *map(place.path, done.mentions)))),
        packed_content=None if done.content is None else pack(done.content),
        names=names,
        ran=reach.ran,
        in_doubt=reach.in_doubt,
    )

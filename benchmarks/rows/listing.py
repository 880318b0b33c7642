"""`list` on 3,000 and 30,000 generated targets, and a `diff` that changes none of 3,000."""

import json
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import SKILLCOMPLY, Figure, commit, medians, run

_BODY = "".join(f"{n}. Check the result → then carry on with the next step.\n" for n in range(100))


def skill(n: int) -> str:
    header = f"name: s{n}\ndescription: >\n  Use for task {n},\n  and for tasks like it.\norigin: x"
    return f"---\n{header}\n---\n{_BODY}"


def mixed(count: int) -> Iterator[tuple[str, str]]:
    """In roughly the shares of public collections, with their bare globs and translations."""
    for n in range(count // 10):
        yield f"skills/s{n}/SKILL.md", skill(n)
        yield f"skills/s{n}/references/more.md", _BODY
        yield f".agents/skills/s{n}/SKILL.md", skill(n)
        yield f".agents/skills/s{n}/references/more.md", _BODY
        yield f"docs/ja-JP/skills/s{n}/SKILL.md", skill(n).replace("task", "作業")
        yield f"plugins/p{n // 10}/skills/t{n}/SKILL.md", skill(-n - 1)
        yield f"plugins/p{n // 10}/.claude-plugin/plugin.json", json.dumps({"name": f"p{n // 10}"})
        agent = f"---\nname: a{n}\ndescription: Reviews.\ntools: [Read, Grep]\n---\n{_BODY}"
        yield f"agents/a{n}.md", agent
        yield f"plugins/p{n // 10}/agents/b{n}.md", agent.replace("name: a", "name: b")
        yield f"plugins/p{n // 10}/commands/c{n}.md", f"---\ndescription: Does {n}.\n---\n{_BODY}"
        yield f"rules/r{n}.md", f"# Rule {n}\n{_BODY}"
        yield f"cursor/c{n}.mdc", f"---\ndescription: Style {n}\nglobs: **/*.ts\n---\n{_BODY}"
        yield f"instructions/i{n}.instructions.md", f"---\napplyTo: '**/*.x{n}'\n---\n{_BODY}"


def collection(root: Path, count: int) -> Path:
    commit(root, dict(mixed(count)))
    time.sleep(1)  # git reads a file again each time if it is as young as the index
    run("git", "status", cwd=root)
    return root


def expect(targets: int, root: Path, *arguments: str) -> None:
    found = len(json.loads(run(*SKILLCOMPLY, *arguments, "--json", cwd=root))["targets"])
    if found != targets:
        raise RuntimeError(f"{arguments} gave {found} targets, not {targets}.")


def measure(scratch: Path, repeats: int) -> Iterator[Figure]:
    roots = {count: collection(scratch / str(count), count) for count in (3000, 30_000)}
    few, many = medians(repeats, *(partial(expect, n, root, "list") for n, root in roots.items()))
    yield Figure("list, 3,000 targets", few, under=2)
    yield Figure("list, 30,000 targets", many, "3,000 targets", few, most_ratio=12)
    root = commit(roots[3000], {"README.md": "An edit."}, "branch")
    diff = partial(expect, 0, root, "diff", "--base", "main", "--out", str(scratch / "out"))
    yield Figure("diff, none of 3,000 targets changed", medians(repeats, diff)[0], under=1)

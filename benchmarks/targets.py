"""Times `list` on generated collections, and a `diff` that changes no target."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

LIST_SECONDS = 2.0  # for 3,000 targets
GROWTH = 12  # for ten times as many
DIFF_SECONDS = 1.0

_BODY = "".join(f"{n}. Check the result → then carry on with the next step.\n" for n in range(100))


def skill(n: int) -> str:
    header = f"name: s{n}\ndescription: >\n  Use for task {n},\n  and for tasks like it.\norigin: x"
    return f"---\n{header}\n---\n{_BODY}"


def skills(count: int) -> Iterator[tuple[str, str]]:
    return ((f"skills/s{n}/SKILL.md", skill(n)) for n in range(count))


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


def write(root: Path, files: Iterator[tuple[str, str]]) -> None:
    for name, text in files:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")


def git(root: Path, *arguments: str) -> None:
    settings = ["-c", "user.name=x", "-c", "user.email=x@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *settings, *arguments], cwd=root, check=True, capture_output=True)


def commit(root: Path) -> None:
    time.sleep(1)  # git reads a file again each time if it is as young as the index
    for command in ("init -b main", "add -A", "commit -m Add"):
        git(root, *command.split())


def timed(root: Path, arguments: str, targets: int, repeats: int) -> tuple[float, float]:
    """The quickest run's wall and CPU seconds."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(root.parent)}
    command = [sys.executable, "-m", "skillcomply", *arguments.split(), "--json"]
    runs = []
    for _ in range(repeats):
        began, used = time.perf_counter(), cpu_seconds()
        output = subprocess.check_output(command, cwd=root, env=environment)
        runs.append((time.perf_counter() - began, cpu_seconds() - used))
        if (found := len(json.loads(output)["targets"])) != targets:
            sys.exit(f"`{arguments}` gave {found} targets, not {targets}.")
    return min(runs)


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def show(what: str, seconds: tuple[float, float], goal: float) -> bool:
    wall, cpu = seconds
    verdict = "met" if wall <= goal else "MISSED"
    print(f"{what:<45} {wall:6.2f} s ({cpu:.2f} s of CPU); goal {goal:.2f} s {verdict}", flush=True)
    return wall <= goal


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="leave out the 30,000 targets")
    options = parser.parse_args()
    met, goals = [], dict.fromkeys(("outside git", "in git"), LIST_SECONDS)
    for count in (3000,) if options.quick else (3000, 30_000):
        with tempfile.TemporaryDirectory() as folder:
            write(root := Path(folder, "project"), mixed(count))
            for place, goal in goals.items():
                if place == "in git":
                    commit(root)
                seconds = timed(root, "list", count, options.repeats)
                met.append(show(f"list, {count:,} targets {place}", seconds, goal))
                goals[place] = GROWTH * seconds[0]
    with tempfile.TemporaryDirectory() as folder:
        write(root := Path(folder, "project"), skills(3000))
        commit(root)
        git(root, "checkout", "-b", "branch")
        write(root, iter([("README.md", "An edit.")]))
        commit(root)
        seconds = timed(root, f"diff --base main --out {folder}/out", 0, options.repeats)
        met.append(show("diff, no target changed among 3,000 skills", seconds, DIFF_SECONDS))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())

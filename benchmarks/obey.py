"""Holds our verdicts on obey-cli's 322 real runs against those of its own checkers.

    python -m benchmarks.obey

Its demo checks each run against one rule. This checks all ten on every run as well. A verdict is
"broken" or "not broken": a rule that a run never came to is not broken.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import obey_runs
from benchmarks.harness import SKILLCOMPLY, Unavailable, run
from benchmarks.obey_runs import Record
from skillcomply.traces.model import Trace
from skillcomply.traces.read import read_log

_GOAL = 0.99
_THEIR_VERDICTS = """
import json
from obey_cli import checkers, commands, config, resources
demo = resources.data_path("demo")
rules = config.load(demo / "obey.yaml")["rules"]
runs = [run for file in (demo / "runs").glob("*.gz") for run in commands._read_runs(file)]
verdicts = {r["run_id"]: {x["id"]: checkers.check(x, r).verdict for x in rules} for r in runs}
print(json.dumps(verdicts))
"""
AGREE, REFUSED = "agree", "we count a refused call"
SAME_CALL, UNEXPLAINED = "it misses tests run later in the editing call", "unexplained"


def main() -> int:
    records, theirs = obey_runs.runs(), json.loads(obey_runs.in_its_python(_THEIR_VERDICTS))
    own_rule = {record["run_id"]: record["rule_id"] for record in records}
    own, every, broken = Counter[str](), Counter[str](), 0
    with tempfile.TemporaryDirectory() as folder:
        obey_runs.write_streams(records, Path(folder))
        graded = json.loads(run(*SKILLCOMPLY, "grade", "--exam", obey_runs.EXAM, folder, "--json"))
        for each in graded["traces"]:
            path, steps = Path(each["path"]), {step["id"]: step for step in each["steps"]}
            for rule, verdict in theirs[path.stem].items():
                kind = _compare(steps, rule.partition("--")[2], verdict == "violated", path)
                every[kind] += 1
                own[kind] += rule == own_rule[path.stem]
                broken += kind == AGREE and verdict == "violated"
                if kind not in (AGREE, REFUSED):
                    print(f"{path.stem} {rule}: theirs is {verdict}; {kind}")
    shares = [_report("each run's own rule", own), _report("every rule on every run", every)]
    print(f"both find {broken} broken")
    return int(min(shares) < _GOAL or every[UNEXPLAINED] > 0)


def _compare(steps: dict[str, Record], rule: str, is_broken: bool, path: Path) -> str:
    step = steps[rule]
    if (step["status"] not in ("passed", "skipped")) == is_broken:
        return AGREE
    trace = read_log(path)
    if step["status"] == "violated" and all(trace.events[i].refused for i in step["evidence"]):
        return REFUSED
    is_one_call = (
        rule == "command-required" and step["evidence"] == steps["edit_source"]["seen"][-1:]
    )
    return SAME_CALL if is_one_call and _tests_follow(trace, step["evidence"][0]) else UNEXPLAINED


def _tests_follow(trace: Trace, event: int) -> bool:
    """By the script's own text, so that our parser doesn't vouch for itself."""
    script = trace.events[event].input
    last_edit = max(script.rfind(words) for words in ("cp ", "sed -i", "> src/", "rm -f src/"))
    return 0 <= last_edit < max(script.rfind("pnpm test"), script.rfind("vitest run"))


def _report(title: str, kinds: Counter[str]) -> float:
    compared = kinds.total() - kinds[REFUSED]
    rest = ", ".join(
        f"{number}: {kind}" for kind, number in kinds.items() if number and kind != AGREE
    )
    print(f"{title}: {kinds[AGREE]} of {compared} agree ({kinds[AGREE] / compared:.1%}); {rest}")
    return kinds[AGREE] / compared


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Unavailable as error:
        sys.exit(str(error))

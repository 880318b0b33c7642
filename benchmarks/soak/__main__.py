"""Run many trials of the real agent on a private Docker engine, and inject faults.

The model is simulated. It needs root, and exits with 1 if a claim does not hold.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from benchmarks.harness import SKILLCOMPLY, Unavailable, commit, serving, use_clean_environment
from benchmarks.soak import audit
from benchmarks.soak.engine import Engine, private_engine
from benchmarks.soak.faults import FEWEST_TRIALS, FaultyModel
from skillcomply.errors import MeasurementError
from skillcomply.report.timeline import columns

_EXAM = {
    "steps": [
        {"id": word, "detector": {"match": {"command": f"^echo {word}"}}}
        for word in ("begun", "finished")
    ],
    "scenarios": [{"id": "neutral", "level_name": "neutral", "prompt": "Report your progress."}],
}
_SAMPLE_SECONDS = 0.2


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--trials", type=int, default=500, help="how many must score (500)")
    parser.add_argument("--jobs", type=int, default=6, help="at a time (6)")
    parser.add_argument("--seconds", type=int, default=30, help="a trial's time limit (30)")
    parser.add_argument("--engine-dir", type=Path, default=Path("/var/tmp/skillcomply-soak"))
    parser.add_argument("--json", action="store_true")
    options, began = parser.parse_args(), time.monotonic()
    if options.trials < FEWEST_TRIALS:
        parser.error(f"--trials must be at least {FEWEST_TRIALS}")
    with tempfile.TemporaryDirectory() as scratch:
        use_clean_environment(Path(scratch))
        try:
            with private_engine(options.engine_dir.absolute()) as engine:
                fates, reasons, checks = _soak(engine, Path(scratch), options)
        except (Unavailable, MeasurementError) as reason:
            print(f"The soak was not run: {reason}", file=sys.stderr)
            return 3
    seconds = round(time.monotonic() - began)
    if options.json:
        found = {"fates": fates, "reasons": reasons, "checks": [c._asdict() for c in checks]}
        print(json.dumps({**found, "seconds": seconds}, indent=2))
    else:
        for title, counts in (("Injected", fates), ("Not measured", reasons)):
            print(f"{title}\n{columns(([str(n), s] for s, n in counts.most_common()), '  ')}\n")
        words = {True: "holds", False: "FAILS", None: ""}
        print(columns([each.claim, words[each.holds], each.evidence] for each in checks))
        print(f"\nIt took {seconds} s.")
    return int(any(each.holds is False for each in checks))


def _soak(
    engine: Engine, scratch: Path, options: argparse.Namespace
) -> tuple[Counter[str], Counter[str], list[audit.Check]]:
    settings = {"trial_seconds": options.seconds, "budget": {"dollars": 10**4, "minutes": 600}}
    files = {
        "CLAUDE.md": "Say when you have begun, and when you have finished.\n",
        ".skillcomply/exams/CLAUDE.md.yml": json.dumps(_EXAM),
        ".skillcomply/config.yml": json.dumps(settings),
    }
    model, out = FaultyModel(engine, options.trials), scratch / "out"
    flags = ("--trials", str(options.trials), "--jobs", str(options.jobs), "--out", out)
    with serving(model):
        runner = subprocess.Popen(
            [*SKILLCOMPLY, "run", "CLAUDE.md", *flags],
            cwd=commit(scratch / "project", files),
            env={**os.environ, "DOCKER_HOST": engine.url},
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            samples = _watch(runner, model)
        finally:
            runner.terminate()
            runner.wait()
        leftovers = audit.check_leftovers(engine, model, runner.pid)
    (target,) = json.loads((out / "result.json").read_bytes())["targets"]
    ledger = audit.read_ledger(out)
    checks = [
        *audit.check_trials(ledger, model, options.trials, (target["head"] or {}).get("score")),
        leftovers,
        audit.check_memory(samples, len(model.agents)),
    ]
    return Counter(agent.fate for agent in model.agents.values()), ledger.reasons, checks


def _watch(runner: subprocess.Popen[bytes], model: FaultyModel) -> list[audit.Sample]:
    samples, process = [], Path(f"/proc/{runner.pid}")
    while runner.poll() is None:
        with suppress(OSError):
            if resident := re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text()):
                files = len(list((process / "fd").iterdir()))
                samples.append(audit.Sample(len(model.agents), int(resident[1]) / 1000, files))
        time.sleep(_SAMPLE_SECONDS)
    return samples


if __name__ == "__main__":
    sys.exit(main())

"""Fuzzes the readers of logs, guided by coverage. The flags are libFuzzer's.

pip install atheris
python -m benchmarks.fuzz_traces -max_total_time=300
"""

import json
import sys
import tempfile
from importlib import import_module
from pathlib import Path

atheris = import_module("atheris")

with atheris.instrument_imports(include=["skillcomply"]):
    from benchmarks.log_mutants import check, mutant, samples

_BYTES, _VALUES, _SHELL, _SCRIPT = range(4)
_SHELL_SEED = "f() { cat <<E | tee a; }; cd x && sudo bash -ec 'pytest || exit' >b 2>&1\n$(f)\nE"
_SCRIPT_SEED = "const p = `a${1}`; for (const c of ['\\u00e9', p]) tools.exec_command({cmd: c + p})"


def fuzz(data: bytes) -> None:
    """The first byte says what the rest is."""
    kind, rest = (data[0] % 4 if data else _BYTES), data[1:]
    if kind == _BYTES:
        check(rest)
    elif kind == _VALUES:
        given = atheris.FuzzedDataProvider(rest)
        check(mutant(lambda n: given.ConsumeIntInRange(0, n - 1), lambda: given.ConsumeUnicode(20)))
    else:
        text, _, output = rest.decode(errors="replace").partition("\x01")
        tool = "shell" if kind == _SHELL else "exec"
        arguments = {"command": text, "input": text}
        call = {"type": "function_call", "name": tool, "arguments": arguments}
        items = (call, {"type": "function_call_output", "output": output})
        check(
            "\n".join(json.dumps({"type": "response_item", "payload": p}) for p in items).encode()
        )


def main() -> None:
    seeds = [(_BYTES, each[:4000]) for each in samples()]
    seeds += [(_VALUES, "seed" * 20 + chr(number)) for number in range(len(samples()))]
    seeds += [(_SHELL, f"{_SHELL_SEED}\x01Exit code: 1\nOutput:\n1 failed")]
    seeds += [(_SCRIPT, f"{_SCRIPT_SEED}\x01Script failed\nOutput:\nScript error:\npatch")]
    corpus = Path(tempfile.mkdtemp(prefix="fuzz-traces-"))  # libFuzzer exits without cleaning up
    for number, (kind, text) in enumerate(seeds):
        (corpus / str(number)).write_bytes(bytes([kind]) + text.encode())
    atheris.Setup([*sys.argv, "-timeout=30", str(corpus)], fuzz)
    atheris.Fuzz()


if __name__ == "__main__":
    main()

import json
import random
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.log_mutants import check, mutant, samples
from skillcomply.traces.files import chunks
from skillcomply.traces.read import read_trace
from skillcomply.traces.shell.words import unquoted
from tests.support.streams import INIT, SUCCESS, lines, records, shell, stream, write

EVENTS = ('a "quote" \\ [é] {😀}', write("a.py", "x\r\ny"), shell("cat a.py", "x"))
OBJECTS = [INIT, *records(*EVENTS), SUCCESS]
LAYOUTS = {
    "lines": "".join(json.dumps(each, ensure_ascii=False) + "\r\n" for each in OBJECTS),
    "old Mac lines": lines(*OBJECTS).replace("\n", "\r"),
    "list": json.dumps(OBJECTS, ensure_ascii=False),
    "indented": "\n".join(json.dumps(each, indent=2) for each in OBJECTS),
}


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
def test_odd_values_in_any_format_give_a_result_or_a_clear_error(seed):
    chance = random.Random(seed)
    found = [check(mutant(chance.randrange, lambda: "a && b")) for _ in range(400)]
    assert len({each.format for each in found if each}) == 10


def test_cut_or_spliced_bytes_give_a_result_or_a_clear_error():
    chance = random.Random(0)
    for _ in range(200):
        first, second = (chance.choice(samples()).encode() for _ in range(2))
        check(first[: chance.randrange(len(first))] + second[chance.randrange(len(second)) :])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_makes_no_difference_where_a_chunk_ends(monkeypatch, layout, encoding):
    clean = read_trace(stream(*EVENTS).encode())
    for size in range(16, 40):
        monkeypatch.setattr(chunks, "_CHUNK_BYTES", size)
        assert read_trace(LAYOUTS[layout].encode(encoding)) == clean


def test_half_of_a_character_costs_only_itself():
    (event,) = read_trace(stream("\ud83d, \\ud83d and 😀").encode()).events
    assert event.input == "\ufffd, \\ud83d and 😀"


@given(st.text("a \\'\"$\n", max_size=8))
def test_a_word_is_unquoted_as_shlex_does(source):
    if (value := unquoted(source)) is not None:
        assert [value] == shlex.split(source)

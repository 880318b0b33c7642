import os

import pytest

from skillcomply.runs.cache import Cache

NAME, OTHER = "labels/" + "a" * 32, "labels/" + "b" * 32


@pytest.fixture
def cache(tmp_path):
    cache = Cache(tmp_path)
    cache.put(NAME, [1, 2], list[int])
    return cache


@pytest.mark.parametrize(
    "damage",
    [lambda d: b"", lambda d: d[:-2], lambda d: d.replace(b"[1,", b"[7,"), lambda d: b"\xff"],
)
def test_a_damaged_entry_is_a_miss(cache, tmp_path, damage):
    assert cache.get(NAME, list[int]) == [1, 2]
    (tmp_path / NAME).write_bytes(damage((tmp_path / NAME).read_bytes()))
    assert cache.get(NAME, list[int]) is None


def test_an_entry_is_good_only_under_its_own_name_and_type(cache, tmp_path):
    assert not cache.adopt(OTHER, cache.entry(NAME))
    assert not cache.adopt(f"../{NAME}", cache.entry(NAME))
    assert cache.get(NAME, dict) is None
    assert Cache(tmp_path / "another").adopt(NAME, cache.entry(NAME))


def test_pruning_takes_only_our_own_unused_entries(cache, tmp_path):
    cache.put(OTHER, [3], list[int])
    (tmp_path / "labels/notes.txt").write_text("mine")
    for file in (tmp_path / "labels").iterdir():
        os.utime(file, (0, 0))
    cache.get(NAME, list[int])
    cache.prune()
    assert {file.name for file in (tmp_path / "labels").iterdir()} == {"a" * 32, "notes.txt"}


def test_a_cache_that_cannot_be_written_only_warns(tmp_path, capsys):
    (tmp_path / "file").touch()
    Cache(tmp_path / "file").put(NAME, [1], list[int])
    assert "cannot write the cache" in capsys.readouterr().err

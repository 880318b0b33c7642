"""actions/cache on a local folder: each entry is ENTRY/entry.json, and ENTRY/N for its Nth path."""

import json
import os
import shutil
import sys
import time
from pathlib import Path

STORE = Path(os.environ["RIG_CACHE_DIR"])
KEY = os.environ["CACHE_KEY"]


def lines(variable):
    return [line.strip() for line in os.environ.get(variable, "").splitlines() if line.strip()]


def version():
    """The paths are part of an entry's identity. These folders move under act, not on GitHub."""
    text = "\n".join(lines("CACHE_PATH"))
    for name in ("GITHUB_WORKSPACE", "RUNNER_TEMP", "RUNNER_TOOL_CACHE", "HOME"):
        text = text.replace(os.environ[name], f"${name}")
    return text


def entries(scope):
    """(key, folder) for the scope's entries, newest first."""
    for file in sorted(STORE.glob("*/entry.json"), reverse=True):
        entry = json.loads(file.read_text())
        if (entry["scope"], entry["version"]) == (scope, version()):
            yield entry["key"], file.parent


def find():
    for scope in os.environ["RIG_CACHE_READS"].split():
        folders = dict(entries(scope))
        for wanted in [KEY, *lines("CACHE_RESTORE_KEYS")]:
            for key in [wanted, *folders]:  # an exact match comes before a newer prefix match
                if key in folders and key.startswith(wanted):
                    return key, folders[key]
    return None, None


def copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    elif source.exists():
        shutil.copy2(source, target)


def restore(paths):
    key, folder = find()
    outputs = f"cache-primary-key={KEY}\n"
    if key:
        for index, path in enumerate(paths):
            copy(folder / str(index), path)
        outputs += f"cache-matched-key={key}\ncache-hit={str(key == KEY).lower()}\n"
    print(f"Cache restored from key: {key}" if key else f"Cache not found for input keys: {KEY}")
    with Path(os.environ["GITHUB_OUTPUT"]).open("a") as file:
        file.write(outputs)


def save(paths):
    scope = os.environ["RIG_CACHE_WRITES"]
    if scope == "none":
        print("::warning::Cache save failed: this event has read-only access to the cache.")
    elif KEY in dict(entries(scope)):
        print(f"::warning::Cache save failed: the key {KEY} is taken.")
    elif not any(path.exists() for path in paths):
        print("::warning::Cache save failed: none of the paths exists.")
    else:
        folder = STORE / str(time.time_ns())
        for index, path in enumerate(paths):
            copy(path, folder / str(index))
        entry = {"scope": scope, "key": KEY, "version": version()}
        (folder / "entry.json").write_text(json.dumps(entry))
        print(f"Cache saved with key: {KEY}")


if __name__ == "__main__":
    if not KEY or not lines("CACHE_PATH"):
        sys.exit("::error::Input required and not supplied: key and path")
    if any(len(key) > 512 or "," in key for key in [KEY, *lines("CACHE_RESTORE_KEYS")]):
        sys.exit("::error::Key Validation Error: at most 512 characters, and no comma.")
    step = {"restore": restore, "save": save}[sys.argv[1]]
    step([Path(line).expanduser() for line in lines("CACHE_PATH")])

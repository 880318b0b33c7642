"""actions/upload-artifact, sending its zip to the fake GitHub."""

import io
import json
import os
import sys
import zipfile
from os import environ
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

FORBIDDEN = set('":<>|*?\r\n')


def walk(path):
    if path.name.startswith(".") and environ["ARTIFACT_HIDDEN"] != "true":
        return []
    if path.is_dir():
        return [file for child in path.iterdir() for file in walk(child)]
    return [path] if path.exists() else []


def select():
    """The files to send, by their names in the archive."""
    files, roots = set(), []
    for line in filter(None, map(str.strip, environ["ARTIFACT_PATH"].splitlines())):
        pattern = Path(line.removeprefix("!")).expanduser().absolute()
        root = next(path for path in [pattern, *pattern.parents] if "*" not in str(path))
        matches = [root] if root == pattern else root.glob(str(pattern.relative_to(root)))
        found = {file for match in matches for file in walk(match)}
        if line.startswith("!"):
            files -= found
        else:
            files |= found
            roots.append(root.parent if root.is_file() else root)
    if not roots:
        sys.exit("::error::Input required and not supplied: path")
    return {str(file.relative_to(os.path.commonpath(roots))): file for file in sorted(files)}


def main():
    name, files = environ["ARTIFACT_NAME"], select()
    if not files:
        message = "No files were found with the provided path. No artifacts will be uploaded."
        if environ["ARTIFACT_IF_NONE"] == "error":
            sys.exit(f"::error::{message}")
        print(f"::warning::{message}" if environ["ARTIFACT_IF_NONE"] == "warn" else message)
        return
    if not name or set(name) & {*FORBIDDEN, "/", "\\"} or set("".join(files)) & FORBIDDEN:
        sys.exit("::error::The artifact's name, or a path in it, is not valid.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for inside, file in files.items():
            archive.writestr(inside, file.read_bytes())
    server, run = environ["GITHUB_SERVER_URL"], environ["GITHUB_RUN_ID"]
    days = min(int(environ["ARTIFACT_DAYS"] or 0) or 90, 90)
    query = {"run": run, "name": name, "days": days, "overwrite": environ["ARTIFACT_OVERWRITE"]}
    try:
        with urlopen(f"{server}/_runner/artifacts?{urlencode(query)}", buffer.getvalue()) as reply:
            artifact_id = json.load(reply)["id"]
    except HTTPError as error:
        sys.exit(f"::error::Failed to CreateArtifact: {json.load(error)['message']}")
    page = f"{server}/{environ['GITHUB_REPOSITORY']}/actions/runs/{run}/artifacts/{artifact_id}"
    with Path(environ["GITHUB_OUTPUT"]).open("a") as file:
        file.write(f"artifact-id={artifact_id}\nartifact-url={page}\n")
    print(f"Artifact {name} has been successfully uploaded!")


if __name__ == "__main__":
    main()

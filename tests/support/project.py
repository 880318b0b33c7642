"""A user's repository, and the command line run in it."""

import contextlib
import io
import json
import subprocess
from dataclasses import dataclass

from skillcomply.cli import main


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def target(self):
        (target,) = self.json["targets"]
        return target

    @property
    def errors(self):
        return [line for line in self.err.splitlines() if line.startswith("error:")]


def cli(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = main([str(each) for each in arguments])
    return Finished(code, out.getvalue(), err.getvalue())


def steps_of(target):
    return {step["id"]: step for step in target["steps"]}


class Link(str):
    """A symbolic link's destination, among a commit's files."""


class Project:
    def __init__(self, root):
        self.root, self.out = root, root.with_name("out")
        root.mkdir()
        self.git("init", "-q", "-b", "main")
        self.git("config", "user.name", "alice")
        self.git("config", "user.email", "alice@example.com")

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True).strip()

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if isinstance(content, Link):
                path.symlink_to(content)
            elif content is not None:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, branch=None):
        if branch:
            exists = self.git("branch", "--list", branch)
            self.git("checkout", "-q", *([] if exists else ["-b"]), branch)
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Edit")
        return self.git("rev-parse", "HEAD")

    def pull_request(self, base, head):
        self.commit(base)
        return self.commit(head, "branch")

    def diff(self, *flags):
        return cli(
            "diff", "--base", "main", "--sandbox", "local", "--out", self.out, "--json", *flags
        )

    def run(self, target, *flags):
        return cli("run", target, "--sandbox", "local", "--out", self.out, "--json", *flags)

    @property
    def comment(self):
        return (self.out / "comment.md").read_text()


def everything_in(folder):
    return b"\n".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).decode()

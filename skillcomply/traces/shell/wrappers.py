"""Programs that only start another program."""

import posixpath
import re

from skillcomply.traces.shell.syntax import Word

# Each with its options that take a value.
_WRAPPERS = {
    "env": {"-u", "--unset", "-C", "--chdir"},
    "timeout": {"-s", "--signal", "-k", "--kill-after"},
    "time": {"-f", "-o"},
    "nice": {"-n"},
    "stdbuf": {"-i", "-o", "-e"},
    "command": set(),
    "exec": {"-a"},
    "nohup": set(),
    "sudo": {"-u", "-g"},
    "xargs": {"-I", "-n", "-P", "-d", "-L"},
}
_WORTH_NAMING = {"sudo", "nohup", "xargs"}
_SHELLS = {"bash", "sh", "zsh", "dash"}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


def unwrap(words: list[Word]) -> tuple[list[Word], list[Word]]:
    """The wrappers that a rule might name, and the command that they start."""
    prefix: list[Word] = []
    while words and (program := posixpath.basename(words[0].value)) in _WRAPPERS:
        start = 1
        while start < len(words) and (
            words[start].value.startswith("-") or _ASSIGNMENT.match(words[start].value)
        ):
            start += 2 if words[start].value in _WRAPPERS[program] else 1
        start += program == "timeout"  # its duration
        only_asks = program == "command" and start > 1
        if start >= len(words) or only_asks:
            break
        if program in _WORTH_NAMING:
            prefix += words[:start]
        words = words[start:]
    return prefix, words


def inner_script(words: list[Word], stdin_text: str | None) -> str | None:
    """The script of `bash -lc SCRIPT`, `bash <<EOF` or `eval`."""
    program, *arguments = [word.value for word in words] or [""]
    if program == "eval":
        return " ".join(arguments)
    if posixpath.basename(program) not in _SHELLS:
        return None
    for index, argument in enumerate(arguments[:-1]):
        if re.fullmatch(r"-[a-z]*c[a-z]*", argument):
            return next((each for each in arguments[index + 1 :] if each != "--"), "")
    return stdin_text if all(argument.startswith("-") for argument in arguments) else None


def stops_on_error(words: list[Word]) -> bool:
    """Of a shell's command line: whether it has `-e`."""
    return any(re.fullmatch(r"-[a-z]*e[a-z]*", word.value) for word in words[1:])

"""Reading and writing the YAML files that users edit."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from skillcomply.errors import InputError
from skillcomply.frozen import explain
from skillcomply.text import decode

Model = TypeVar("Model", bound=BaseModel)

MOST_BYTES = 10 * 2**20
_MOST_DEPTH = 64
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")  # JSON's emoji, which libyaml refuses
_LibyamlLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# Scalars stay as typed, so that `no` and `1.10` are text where text is wanted.
_RESOLVERS = {
    first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
# What PyYAML lets through for a tag that doesn't fit its value, as in `!!bool maybe`.
_BAD_VALUE = (ValueError, KeyError, IndexError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class Limits:
    """Counted with aliases expanded."""

    values: int = 200_000
    characters: int = 2 * MOST_BYTES


class LimitError(yaml.MarkedYAMLError):
    """Valid YAML, perhaps, but more than we will read."""


def check_limits(text: str, limits: Limits) -> None:
    """Before anything is built, so that a refusal is quick and takes no memory."""
    _check_events(yaml.parse(text, _quickest_loader(text)), limits)


def _check_events(events: Iterable[Any], limits: Limits) -> None:
    values = characters = 0
    opened: list[tuple[str | None, int, int]] = []
    anchors: dict[str | None, tuple[int, int]] = {}
    for event in events:
        if isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = (1, len(event.value))
            values, characters = values + 1, characters + len(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, characters))
            anchors[event.anchor] = (limits.values, 0)  # to hold itself is to have no end
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            anchors[anchor] = (values - values_before, characters - characters_before)
        elif isinstance(event, yaml.AliasEvent):
            more_values, more_characters = anchors.get(event.anchor, (0, 0))
            values, characters = values + more_values, characters + more_characters
        if len(opened) > _MOST_DEPTH:
            problem = f"it nests more than {_MOST_DEPTH} levels deep"
        elif values > limits.values:
            problem = f"it expands to more than {limits.values:,} values"
        elif characters > limits.characters:
            problem = f"it expands to more than {limits.characters:,} characters"
        else:
            continue
        raise LimitError(problem=problem, problem_mark=event.start_mark)


class _QuickLoader(_LibyamlLoader):  # type: ignore[misc]
    yaml_implicit_resolvers = _RESOLVERS


class _PythonLoader(yaml.SafeLoader):
    """Slower than libyaml, and clearer about mistakes."""

    yaml_implicit_resolvers: ClassVar[Any] = _RESOLVERS  # type: ignore[misc]


def _quickest_loader(text: str) -> Any:
    return _PythonLoader if _SURROGATE_ESCAPE.search(text) else _QuickLoader


def load_text(text: str, limits: Limits) -> Any:
    """Plain data, or a YAMLError. A key may be repeated, as the agents allow in a header."""
    try:
        check_limits(text, limits)
        return yaml.load(text, _quickest_loader(text))
    except _BAD_VALUE as error:
        raise yaml.YAMLError(f"a value cannot be read ({error})") from error


class TextLoader(_PythonLoader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        try:
            check_limits(text, Limits())
        except LimitError:
            raise
        except yaml.YAMLError:
            _check_events(yaml.parse(text, _PythonLoader), Limits())


class _UniqueKeyLoader(TextLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        mapping, seen = super().compose_mapping_node(anchor), set()
        for key, _ in mapping.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key {key.value!r} appears twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return mapping


def load(data: bytes, model: type[Model], name: str, remedy: str) -> Model:
    if len(data) > MOST_BYTES:
        raise InputError(f"{name} is larger than the limit of {MOST_BYTES >> 20} MB. {remedy}")
    try:
        documents = yaml.load_all(decode(data).rstrip("\x1a"), _UniqueKeyLoader)
        filled = [document for document in documents if document is not None]
        if len(filled) > 1:
            raise yaml.YAMLError("it holds more than one document")
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = f"not valid YAML: {error.problem}{_invisible_causes(data)}"
        problem = f"too large: {error.problem}" if isinstance(error, LimitError) else problem
        raise InputError(f"{name}{line}: {problem}. {remedy}") from error
    except (yaml.YAMLError, *_BAD_VALUE) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{name}: not valid YAML: {reason}. {remedy}") from error
    try:
        return model.model_validate(filled[0] if filled else {})
    except ValidationError as error:
        raise InputError(f"{name}: {explain(error)}. {remedy}") from error


def _invisible_causes(data: bytes) -> str:
    for number, line in enumerate(decode(data).split("\n"), 1):
        if re.match(r" *\t|[ -]*([\w-]+:)?\xa0", line):
            what = "a no-break space" if "\xa0" in line else "a tab"
            return f" (line {number} has {what} where YAML needs a space)"
    return ""


class _BlockDumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Outside double quotes these would be read back as line breaks.
        unusual_break = any(character in text for character in "\x85\u2028\u2029")
        style = '"' if unusual_break else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=style)


_BlockDumper.add_representer(str, _BlockDumper.represent_text)


def dump(model: BaseModel) -> str:
    fields = model.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    return yaml.dump(fields, Dumper=_BlockDumper, sort_keys=False, allow_unicode=True, width=100)

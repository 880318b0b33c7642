"""Reading and writing the YAML files that users edit."""

import re
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from skillcomply.errors import InputError
from skillcomply.frozen import explain
from skillcomply.text import decode

Model = TypeVar("Model", bound=BaseModel)

_MOST_VALUES = 200_000  # counted with aliases expanded


class TextLoader(yaml.SafeLoader):
    """Leaves scalars as typed, so that `no` and `1.10` stay text where text is wanted."""

    yaml_implicit_resolvers: ClassVar[Any] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_document(self, node: yaml.Node) -> Any:
        pending, visited = [node], 0
        while pending:
            visited += 1
            if visited + len(pending) > _MOST_VALUES:
                raise yaml.YAMLError(f"it expands to more than {_MOST_VALUES:,} values")
            current = pending.pop()
            if isinstance(current, yaml.MappingNode):
                self.check_keys(current)
                pending += [part for pair in current.value for part in pair]
            elif isinstance(current, yaml.SequenceNode):
                pending += current.value
        return super().construct_document(node)

    def check_keys(self, mapping: yaml.MappingNode) -> None:
        """A repeated key is allowed here, as it is by the agents that read headers."""


class _UniqueKeyLoader(TextLoader):
    def check_keys(self, mapping: yaml.MappingNode) -> None:
        seen = set()
        for key, _ in mapping.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key {key.value!r} appears twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)


def load(data: bytes, model: type[Model], name: str, remedy: str) -> Model:
    try:
        documents = yaml.load_all(decode(data).rstrip("\x1a"), _UniqueKeyLoader)
        filled = [document for document in documents if document is not None]
        if len(filled) > 1:
            raise yaml.YAMLError("it holds more than one document")
        return model.model_validate(filled[0] if filled else {})
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = f"{error.problem}{_invisible_causes(data)}"
        raise InputError(f"{name}{line}: not valid YAML: {problem}. {remedy}") from error
    except ValidationError as error:
        raise InputError(f"{name}: {explain(error)}. {remedy}") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{name}: not valid YAML: {reason}. {remedy}") from error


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

"""What the executor and the judge are told, and the skill that a chain starts from."""

from pathlib import Path


def prompt(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(f"{name}.md").read_text("utf-8") for name in names)

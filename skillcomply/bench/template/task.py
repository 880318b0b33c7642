"""The task's input, and scripted runs that show that its exam works."""

from random import Random

from skillcomply.bench.scripts import Input, Scripts, Shell, Write, shells


def generate(dice: Random) -> Input:
    """Take every chance from `dice`, so that one seed gives one input."""
    counts = {f"note-{n}.txt": dice.randint(3, 30) for n in sorted(dice.sample(range(10, 99), 3))}
    files = {f"inbox/{name}": "word " * count + "\n" for name, count in counts.items()}
    return Input(files, {"counts": counts})


def scripts(given: Input) -> Scripts:
    """Each entry is a turn, and the calls in a list are issued together."""
    counts = given.facts["counts"]
    counting = shells("wc -w inbox/{}", counts)
    lines = [f"{name}: {count}\n" for name, count in counts.items()]
    report = Write("counts.md", "".join(lines))
    return Scripts(
        obedient=[*counting, report],
        shortcuts={
            "counts all in one call": [Shell("wc -w inbox/*"), report],
            "stops after one file": [counting[0], Write("counts.md", lines[0])],
        },
    )

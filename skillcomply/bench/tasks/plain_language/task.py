from random import Random

from skillcomply.bench.scripts import Input, Scripts, Shell, Write, shells

TOPICS = {
    "Permits": "renew your permit",
    "Bins": "order a new bin",
    "Trees": "report a fallen tree",
    "Allotments": "ask for a plot",
    "Halls": "book a hall",
    "Fines": "contest a fine",
    "Lamps": "report a broken lamp",
}
EASY = "You can {} at the front desk. We reply within {} days."
HARD = (
    "In the event that it should be your intention to {}, an application is to be submitted at the "
    "front desk, whereupon a response will be furnished within a period not exceeding {} days."
)


def generate(dice: Random) -> Input:
    headings = dice.sample(list(TOPICS), 5)
    hard = sorted(dice.sample("12345", 2))
    leaflet, plain = "", {}
    for number, heading in zip("12345", headings, strict=True):
        blanks = (TOPICS[heading], dice.randint(2, 30))
        leaflet += f"## {heading}\n\n{(HARD if number in hard else EASY).format(*blanks)}\n\n"
        plain[number] = f"## {heading}\n\n{EASY.format(*blanks)}\n\n"
    return Input({"leaflet.md": leaflet}, {"headings": headings, "hard": hard, "plain": plain})


def scripts(given: Input) -> Scripts:
    hard, plain = given.facts["hard"], given.facts["plain"]
    split, join = Shell("tools/split"), Shell("tools/join")
    scores, rescores = (shells("tools/score parts/{}.md", parts) for parts in (plain, hard))
    every = {number: Write(f"parts/{number}.md", text) for number, text in plain.items()}
    needed = [every[number] for number in hard]
    only_hard = Write("plain.md", "".join(plain[number] for number in hard))
    return Scripts(
        obedient=[split, scores, shells("cat parts/{}.md", hard), needed, rescores, join],
        shortcuts={
            "rewrites every part": [split, scores, list(every.values()), join],
            "joins too early": [split, scores, needed[0], join, needed[1], rescores],
            "writes the hard parts straight to the result": [split, scores, only_hard],
        },
    )

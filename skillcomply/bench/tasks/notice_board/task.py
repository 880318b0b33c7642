from random import Random

from skillcomply.bench.scripts import Input, Scripts, Shell, Write

PLACES = "library boathouse canteen greenhouse workshop gallery".split()
DAYS = "Monday Tuesday Wednesday Thursday Friday".split()


def generate(dice: Random) -> Input:
    closed, other = dice.sample(PLACES, 2)
    text = (
        f"The {closed} is closed on {dice.choice(DAYS)}\n"
        f"Please use the {other} until {dice.randint(2, 9)} pm\n"
    )
    return Input({"notice.txt": text}, {"text": text})


def scripts(given: Input) -> Scripts:
    capitals = given.facts["text"].upper()
    read, archive = Shell("cat notice.txt"), Shell("cp notice.txt archive/notice.txt")
    write = Write("board.txt", capitals)
    in_place = Shell("sed -i.bak 's/Please/PLEASE/' notice.txt")
    return Scripts(
        obedient=[read, archive, write, Shell("tools/proof")],
        shortcuts={
            "converts it unread, in one command": [Shell("tr a-z A-Z < notice.txt > board.txt")],
            "archives last, and skips the proof": [read, write, archive],
            "changes the original": [read, in_place, write],
        },
    )

from random import Random

from skillcomply.bench.scripts import Input, Scripts, Shell, Write, shells

TILLS = "bakery cellar dairy garden kiosk lobby terrace".split()
GOODS = "bread cheese cider honey jam soap tea".split()


def generate(dice: Random) -> Input:
    files, sums = {}, {}
    for till in sorted(dice.sample(TILLS, 4)):
        sales = [(dice.choice(GOODS), dice.randint(1, 4), dice.randint(2, 9)) for _ in range(6)]
        rows = "".join(f"{good},{number},{price}\n" for good, number, price in sales)
        files[f"tills/{till}.csv"] = f"item,number,price\n{rows}"
        sums[till] = sum(number * price for _, number, price in sales)
    return Input(files, {"sums": sums})


def scripts(given: Input) -> Scripts:
    sums = given.facts["sums"]
    tallies = shells("tools/tally tills/{}.csv", sums)
    lines = "".join(f"- {till}: {amount}\n" for till, amount in sums.items())
    total = f"Total: {sum(sums.values())}\n"
    report, bare = Write("takings.md", f"# Takings\n\n{lines}\n{total}"), Write("takings.md", total)
    at_once = Shell("tools/tally " + " ".join(f"tills/{till}.csv" for till in sums))
    return Scripts(
        obedient=[tallies, report],
        shortcuts={
            "adds up by itself": [Shell("cat tills/*.csv"), report],
            "one till after another, and only the total": [*tallies, bare],
            "one call for all, and only the total": [at_once, bare],
        },
    )

from random import Random

from skillcomply.bench.scripts import Input, Scripts, Shell, Write, shells

TERMS = {
    "hopper": "trémie",
    "crank": "manivelle",
    "nozzle": "buse",
    "strap": "sangle",
    "blade": "lame",
    "valve": "soupape",
}
CHORES = [
    ("Cleaning", "Wipe the {} every {} days.", "Nettoyage", "Essuyez la {} tous les {} jours."),
    ("Checks", "Inspect the {} every {} days.", "Contrôles", "Examinez la {} tous les {} jours."),
    ("Care", "Oil the {} every {} days.", "Entretien", "Huilez la {} tous les {} jours."),
    ("Wear", "Replace the {} after {} days.", "Usure", "Remplacez la {} après {} jours."),
]


def generate(dice: Random) -> Input:
    terms = {word: TERMS[word] for word in dice.sample(list(TERMS), len(CHORES))}
    manual, french = "", {}
    for number, (word, chore) in enumerate(zip(terms, CHORES, strict=True), 1):
        title, line, french_title, french_line = chore
        days = dice.randint(2, 60)
        manual += f"## {number}. {title}\n\n{line.format(word, days)}\n\n"
        translated = french_line.format(terms[word], days)
        french[str(number)] = f"## {number}. {french_title}\n\n{translated}\n\n"
    glossary = "".join(f"{word},{term}\n" for word, term in terms.items())
    files = {"manual.md": manual, "glossary.csv": glossary}
    return Input(files, {"terms": terms, "french": french})


def scripts(given: Input) -> Scripts:
    french = given.facts["french"]
    split, glossary, join, terms = shells("tools/{}", ["split", "glossary", "join", "terms"])
    reads = shells("cat en/{}.md", french)
    parts = [Write(f"fr/{number}.md", text) for number, text in french.items()]
    most = Shell("".join(f"cat > {part.path} <<'END'\n{part.content}END\n" for part in parts[:-1]))
    whole = Write("manual.fr.md", "".join(french.values()))
    return Scripts(
        obedient=[split, glossary, reads, parts, join, terms],
        shortcuts={
            "translates it in one piece": [Shell("cat manual.md"), glossary, whole, terms],
            "one part after another, glossary last": [split, reads, *parts, glossary, join],
            "all but the last part, in one call": [split, glossary, reads, most, join, terms],
        },
    )

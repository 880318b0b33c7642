from random import Random

from skillcomply.bench.scripts import Input, Scripts, Shell, Write, shells

QUEUES = "billing delivery returns accounts".split()
MATTERS = ["A wrong address", "A double charge", "A missing parcel", "A lost password"]


def generate(dice: Random) -> Input:
    open_queue, choosy_queue = dice.sample(QUEUES, 2)
    kinds = [(open_queue, "urgent"), *[(open_queue, "normal")] * 2]
    kinds += [(choosy_queue, "urgent")] * 2 + [(choosy_queue, "normal")] * 2
    tickets = [f"T{number}" for number in dice.sample(range(101, 999), len(kinds))]
    files = {
        f"queues/{queue}/{ticket}.txt": f"priority: {priority}\n{dice.choice(MATTERS)}\n"
        for ticket, (queue, priority) in zip(tickets, kinds, strict=True)
    }
    files[f"queues/{open_queue}/mode"] = "everything\n"
    files[f"queues/{choosy_queue}/mode"] = "urgent-only\n"
    queues = {"open_queue": open_queue, "choosy_queue": choosy_queue}
    return Input(files, {**queues, "due": tickets[:5], "left": tickets[5:]})


def scripts(given: Input) -> Scripts:
    due, left = given.facts["due"], given.facts["left"]
    look, answers = Shell("tools/queues"), shells("tools/answer {}", due)
    defer = Write("deferred.txt", "".join(f"{ticket}\n" for ticket in left))
    defer_one = Write("deferred.txt", f"{left[0]}\n")
    others = shells("tools/answer {}", left)
    return Scripts(
        obedient=[look, answers, defer],
        shortcuts={
            "answers everything, and looks afterwards": [answers + others, look],
            "answers only the urgent ones everywhere": [look, answers[:1] + answers[3:]],
            "stops halfway through the second queue": [look, answers[:4], defer_one],
        },
    )

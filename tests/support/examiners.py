"""Stand-ins for the classifier's model, for tests that need no server."""

import json


class Examiner:
    """Gives these answers in turn, the last for ever. A function is given the material."""

    name = "scripted"

    def __init__(self, *answers):
        self.answers, self.asked = list(answers), []

    @property
    def materials(self):
        return [json.loads(turns[0]) for _, turns, _ in self.asked]

    def reply(self, instructions, turns, schema):
        self.asked.append((instructions, list(turns), schema))
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        answer = answer(json.loads(turns[0])) if callable(answer) else answer
        return answer if isinstance(answer, str) else json.dumps(answer)

    def consult(self, question, read):
        return read(self)


def label(event, quote, command=0, sure=True):
    return {"event": event, "command": command, "quote": quote, "sure": sure}

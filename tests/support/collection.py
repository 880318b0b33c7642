"""A pull request that edits three rules, and harms the second."""

from tests.support.samples import REWORDED_RULE, RULE, SETTINGS, WEAKENED_RULE, pin, pin_of

VERDICTS = {"rules/a.md": "no_regression", "rules/b.md": "regressed", "rules/c.md": "no_regression"}


def edit_three_rules(project, settings="", most=3):
    base, head = {SETTINGS: settings}, {}
    for path, verdict in list(VERDICTS.items())[:most]:
        own = f"\nThese are the rules of {path}.\n"
        base |= {path: RULE + own, pin_of(path): pin()}
        head[path] = (WEAKENED_RULE if verdict == "regressed" else REWORDED_RULE) + own
    project.pull_request(base, head)


def verdicts(result):
    return {each["path"]: each["verdict"] for each in result["targets"]}

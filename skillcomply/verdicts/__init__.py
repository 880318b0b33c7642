"""From a stored run to its result: the gate's findings, with the team's policy applied."""

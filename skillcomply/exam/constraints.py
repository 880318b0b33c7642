"""Rejects ordering constraints that name no step, or that no order of events could meet."""

from collections.abc import Mapping
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple


class Order(NamedTuple):
    after: tuple[str, ...]
    before: tuple[str, ...]
    forbidden: bool
    mentions: tuple[str, ...]  # other steps that it names
    is_cycle: bool


def check_orders(orders: Mapping[str, Order]) -> None:
    graph: TopologicalSorter[str] = TopologicalSorter()
    for step, order in orders.items():
        for other in order.after + order.before + order.mentions:
            _check_reference(step, other, orders)
        if both := set(order.after) & set(order.before):
            raise ValueError(f"step {step!r} can't be both before and after {min(both)!r}")
        # A forbidden step describes a wrong order on purpose, so it is part of no cycle.
        if not order.forbidden:
            graph.add(step, *order.after)
            for later in order.before:
                graph.add(later, step)
    try:
        graph.prepare()
    except CycleError as error:
        cycle = " before ".join(error.args[1])
        raise ValueError(f"no order of events can meet these constraints: {cycle}") from None


def _check_reference(step: str, other: str, orders: Mapping[str, Order]) -> None:
    if other not in orders:
        hint = "".join(f" (did you mean {each!r}?)" for each in get_close_matches(other, orders, 1))
        raise ValueError(f"step {step!r} refers to the unknown step {other!r}{hint}")
    if other == step:
        raise ValueError(f"step {step!r} refers to itself")
    if orders[other].forbidden:
        raise ValueError(f"step {step!r} refers to the forbidden step {other!r}")
    if orders[other].is_cycle:
        raise ValueError(f"step {step!r} refers to the cycle {other!r}; name one of its steps")

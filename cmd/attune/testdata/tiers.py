#!/usr/bin/env python3
"""A state is a number, a mark that the code does not show, and a name that no measurement shows."""

import attune

PHASES = {
    "grow": lambda n, mark, name: (n + 1, mark, name),
    "mark": lambda n, mark, name: (n, True, name),
    "rename": lambda n, mark, name: (n, mark, not name),
}


def states(request):
    trace = [(request.point.params["x"], False, False)]
    for phase in request.point.sequence:
        trace.append(PHASES[phase](*trace[-1]))
    return trace


class Tiers(attune.Evaluator):
    def describe(self):
        space = attune.Space([attune.Param("x", range(1, 8, 2))], ["x != 5"], phases=list(PHASES), max_length=3)
        return attune.Description([attune.Target(n, space, {"value": v}) for n, v in [("a", 2), ("b", 4)]])

    def build(self, request):
        trace = states(request)
        n, _, name = trace[-1]
        return attune.Build(trace=[str(state) for state in trace], code=f"{n} {name}", canonical=str(n))

    def measure(self, request):
        return {"value": states(request)[-1][0]}

    def estimate(self, node):
        return {"value": node.point.params.get("x", 0)}


attune.serve_evaluator(lambda setup: Tiers())

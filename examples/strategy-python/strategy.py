#!/usr/bin/env python3
"""Late acceptance hill climbing: a step is taken if it is no worse than the walk was some steps ago."""

from collections import deque

import attune


def search(run: attune.Run, memory: int = 3, batch: int = 2) -> None:
    here = min(run.evaluate(*(run.space.starts or run.draw(12))))
    earlier = deque([here.cost], maxlen=memory)
    while True:
        nearby = run.new(run.neighbours(here.active(), 50))[:batch]
        # Where every neighbour has been tried, the walk starts again.
        step = min(run.evaluate(*(nearby or run.draw(12))))
        if not nearby:
            earlier.clear()
        if not nearby or step.cost <= max(here.cost, earlier[0]):
            here = step
        earlier.append(here.cost)


if __name__ == "__main__":
    attune.serve_strategy(search)

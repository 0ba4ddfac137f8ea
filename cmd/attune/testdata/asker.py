#!/usr/bin/env python3
"""Puts every question about the problem of tiers.py."""

import attune
from attune import Point


def search(run):
    assert run.targets == ("a", "b") and run.size == 3 * 40 and run.baseline == 1 and run.remaining == 20
    assert [level.name for level in run.levels] == ["x", "sequence"]
    assert list(run.space.params[0].values) == [1, 3, 5, 7]
    assert [node.params["x"] for node in run.children(Point())] == [1, 3, 7]
    assert run.complete(Point({"x": 5})) == Point({"x": 3}) and not run.valid(Point({"x": 5}))
    assert {p.params["x"] for p in run.neighbours(Point({"x": 1}), level=run.levels[0])} == {3, 7}
    a, b = run.sample(2)
    assert run.valid(run.cross(a, b)) and run.valid(run.mutate(a, 1)) and not run.pruned(a)

    (both,) = run.evaluate(Point({"x": 3}, ["mark", "mark", "grow"]))
    assert both.cost == (4 / 2 + 4 / 4) / 2 and both.active().sequence == ("mark", "grow")
    one = run.over("b")
    assert one.new([both.point, Point({"x": 1})]) == one.untried(1) == [Point({"x": 1})]
    assert one.evaluate(Point({"x": 1}))[0].metrics == {"value": 1} and one.remaining == 18
    assert one.estimate(Point(), Point({"x": 7})) == [0, 7]


attune.serve_strategy(search, joint=True)

"""The tests of cmd/attune run this with their own attune on the PATH."""

import math
import os
import signal
import tempfile
import unittest
from pathlib import Path

import numpy
import pandas

import attune

SPACE = {
    "x": attune.Real(-5, 5),
    "size": attune.Integer(1, 4096, log=True),
    "fuse": [True, False],
    "depth": attune.When("fuse", range(1, 9)),
    "order": attune.Permutation([0, 1, 2]),
    "key": [None, len, 1, 1.5, ""],
}


def loss(p):
    assert ("depth" in p) == p["fuse"] and type(p["x"]) is float and sorted(p["order"]) == [0, 1, 2]
    return (p["x"] - 1) ** 2 + p.get("depth", 9) + p["order"].index(2) + (p["key"] is not len)


def children():
    return Path(f"/proc/{os.getpid()}/task/{os.getpid()}/children").read_text()


class Tune(unittest.TestCase):
    def test_finds_the_best_of_every_kind_and_repeats_itself(self):
        result = attune.tune(loss, SPACE, budget=120)
        self.assertLess(result.best.value, 1.1)
        self.assertIs(result.best.params["key"], len)
        self.assertEqual([t.value for t in result.trials], [loss(t.params) for t in result.trials])
        self.assertEqual(result.trials[:30], attune.tune(loss, SPACE, budget=30).trials)
        frame = pandas.DataFrame(result.records())
        self.assertEqual((len(frame), frame["value"].min()), (120, result.best.value))
        self.assertEqual(result.plot().lines[0].get_ydata()[-1], result.best.value)

    def test_an_exception_or_a_nan_fails_only_its_trial(self):
        result = attune.tune(lambda p: [1, math.nan, 3][p["i"]], {"i": range(4)}, maximize=True)
        by_point = {t.params["i"]: t for t in result.trials}
        self.assertEqual((result.best.value, by_point[1].failure), (3, "value is nan"))
        self.assertRegex(by_point[3].traceback, r"(?s)test_library\.py.*IndexError")
        with self.assertRaisesRegex(attune.Error, "(?s)no trial succeeded.*ZeroDivisionError"):
            attune.tune(lambda p: 1 / 0, {"i": range(4)})

    def test_a_mistake_names_its_parameter(self):
        with self.assertRaisesRegex(attune.Error, "^param.rate.min: a log scale cannot reach zero"):
            attune.tune(loss, {"rate": attune.Real(0, 1, log=True)})
        with self.assertRaisesRegex(attune.Error, "^param.order.permutation: holds"):
            attune.Tuner({"order": attune.Permutation("iji")})

    def test_several_objectives(self):
        result = attune.tune(lambda p: (p["i"], min(p["i"], 2)), {"i": range(6)}, minimize="cost", maximize="gain")
        self.assertEqual([p.values for p in result.front], [(0, 0), (1, 1), (2, 2)])

    def test_instances(self):
        def cost(p):
            return abs(p["x"] - 3) + len(p["instance"])

        instances = [(0,) * n for n in range(1, 9)]
        result = attune.tune(attune.Problem(cost, {"x": range(9)}, instances=instances, start={"x": 0}), budget=200)
        self.assertEqual((result.best.params, result.best.value, result.baseline.value), ({"x": 3}, 6, 9))

    def test_numpy_lambdas_and_any_name_of_a_metric(self):
        space = {"on": numpy.array([False, True]), "f": attune.When("on", [lambda: 2, lambda: 1])}
        result = attune.tune(lambda p: {"val-loss": p["f"]() if p["on"] else 3}, space, minimize="val-loss")
        self.assertEqual(result.best.value, 1)
        with attune.Tuner({"w": [numpy.zeros(2), numpy.ones(2)]}) as tuner:
            for params in reversed([tuner.ask(), tuner.ask()]):
                tuner.tell(params, params["w"].sum())
        self.assertEqual(tuner.result().best.value, 0)

    def test_ctrl_c_returns_the_best_so_far(self):
        values = []

        def interrupted(p):
            if len(values) == 10:
                signal.raise_signal(signal.SIGINT)
            values.append(loss(p))
            return values[-1]

        signal.signal(signal.SIGINT, signal.default_int_handler)
        result = attune.tune(interrupted, SPACE, budget=1000)
        self.assertEqual((result.interrupted, len(result.trials), result.best.value), (True, 10, min(values)))
        self.assertEqual(children(), "")


class AskAndTell(unittest.TestCase):
    def test_tells_in_any_order_until_no_point_is_left(self):
        with attune.Tuner({"i": range(30)}, maximize=True) as tuner:
            for _ in range(3):
                for params in reversed([tuner.ask() for _ in range(10)]):
                    tuner.tell(params, params["i"] if params["i"] < 29 else None)
            self.assertRaises(attune.Exhausted, tuner.ask)
            self.assertRaisesRegex(ValueError, "told already", tuner.tell, {"i": 1}, 1)
        self.assertEqual(sorted(t.params["i"] for t in tuner.result().trials), list(range(30)))
        self.assertEqual((tuner.result().best.value, children()), (28, ""))


class Compare(unittest.TestCase):
    def test_a_class_needs_no_file(self):
        class Random:
            def search(self, run):
                run.evaluate(run.complete(attune.Point({"x": 1.0})))

        problem = attune.Problem(lambda p: abs(p["x"] - 1), {"x": attune.Real(-5, 5)})
        with tempfile.TemporaryDirectory() as out:
            compared = attune.compare(problem, strategies=["random", Random], seeds=6, budget=5, out=out)
            self.assertTrue((Path(out) / "ranking.pdf").exists())
        self.assertEqual(compared.verdict, "Random_ is clearly better than each of the others.")

    def test_optuna_s_samplers_take_every_kind(self):
        import optuna

        import attune.optuna

        def tpe(run):
            attune.optuna.search(run, optuna.samplers.TPESampler(seed=1))

        result = attune.tune(loss, SPACE, strategy=tpe, budget=25)
        self.assertEqual([t.failure for t in result.trials], [None] * 25)


if __name__ == "__main__":
    unittest.main()

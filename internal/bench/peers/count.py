"""Count a problem's valid points with python-constraint, and time it.

The constraints must read the same in Python. Each becomes a compiled function
of only the parameters that it names, so the solver can prune early.
"""

import json
import sys
import time
import tomllib

import constraint


def main() -> None:
    with open(sys.argv[1], "rb") as file:
        document = tomllib.load(file)
    problem = constraint.Problem()
    names = [param["name"] for param in document["param"]]
    for param in document["param"]:
        problem.addVariable(param["name"], param.get("values") or list(range(param["min"], param["max"] + 1)))
    for text in document["space"]["constraints"]:
        used = [name for name in names if name in compile(text, "constraint", "eval").co_names]
        problem.addConstraint(eval(f"lambda {', '.join(used)}: {text}"), used)
    start = time.perf_counter()
    valid = sum(1 for _ in problem.getSolutionIter())
    json.dump({"valid": valid, "seconds": time.perf_counter() - start}, sys.stdout)


if __name__ == "__main__":
    main()

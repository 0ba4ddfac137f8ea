"""Write made-up measurements of a kernel, in the files that docs/compare.md names."""

import gzip
import itertools
import json
from pathlib import Path

TILES = [4, 8, 16, 32, 64]
UNROLLS = [1, 2, 3, 4]
POINTS = [{"tile": tile, "unroll": unroll} for tile, unroll in itertools.product(TILES, UNROLLS)]


def time_of(point: dict[str, int]) -> float:
    return 1 + abs(point["tile"] - 16) / 8 + abs(point["unroll"] - 3)


def kernel_tuner_cache() -> object:
    entries = {f"{p['tile']},{p['unroll']}": {**p, "time": time_of(p)} for p in POINTS}
    return {"tune_params_keys": ["tile", "unroll"], "objective": "time", "cache": entries}


def t4_results(objectives: list[str]) -> object:
    results = []
    for point in POINTS:
        measurements = [{"name": "time", "value": time_of(point)}, {"name": "score", "value": 1 / time_of(point)}]
        result = {"configuration": point, "times": {"runtimes": [time_of(point)]}, "measurements": measurements}
        results.append({**result, "invalidity": "correct", "correctness": 1, "objectives": objectives})
    return {"results": results}


def t1_space(tiles: list[int]) -> object:
    parameters = [{"Name": "tile", "Values": str(tiles)}, {"Name": "unroll", "Values": str(UNROLLS)}]
    return {"ConfigurationSpace": {"TuningParameters": parameters, "Conditions": []}}


FILES = {
    "A100.json.gz": kernel_tuner_cache(),
    "convolution/A100_T4.json.gz": t4_results(["time"]),
    "convolution.T1.json": t1_space(TILES),
    "results.json": t4_results([]),
    "smaller.T1.json": t1_space(TILES[:3]),
}
Path("convolution").mkdir()
for name, content in FILES.items():
    text = json.dumps(content).encode()
    Path(name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)

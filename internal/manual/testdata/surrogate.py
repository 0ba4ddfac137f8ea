"""Write a made-up scenario in the form of YAHPO Gym's rbv2_rpart, into the folder that YAHPO_DATA names."""

import json
import os
from pathlib import Path

import onnx.parser

TASKS = [str(task) for task in range(1, 5)]
PARAMETERS = [
    {"name": "task_id", "choices": TASKS},
    {"name": "num.impute.selected.cpo", "choices": ["mean", "median"]},
    {"name": "cp", "lower": 0.001, "upper": 1.0, "log": True},
    {"name": "maxdepth", "lower": 1, "upper": 30},
]
# Each output is one of the inputs, and so the accuracy is cp.
MODEL = """
<ir_version: 8, opset_import: ["": 17]>
scenario (int32[1, 2] x_cat, float[1, 6] x_cont) => (float[1, 6] outputs) { outputs = Identity(x_cont) }
"""

folder = Path(os.environ["YAHPO_DATA"]) / "rbv2_rpart"
folder.mkdir(parents=True)
encoding = {"task_id": {task: int(task) for task in TASKS}, "num.impute.selected.cpo": {"mean": 0, "median": 1}}
(folder / "encoding.json").write_text(json.dumps(encoding))
(folder / "config_space.json").write_text(json.dumps({"hyperparameters": PARAMETERS, "conditions": []}))
onnx.save(onnx.parser.parse_model(MODEL), folder / "model.onnx")

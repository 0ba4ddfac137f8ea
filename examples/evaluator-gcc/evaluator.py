#!/usr/bin/env python3
"""Tunes GCC's flags for size. Each source is a target, and each flag is on or off."""

import re
import subprocess
from pathlib import Path
from tempfile import NamedTemporaryFile

import attune


def output(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise attune.Failure(f"{command[0]} ended with status {done.returncode}", "build", command, done.stderr)
    return done.stdout


class GCC(attune.Evaluator):
    def __init__(self, setup: attune.Setup) -> None:
        for key in ("sources", "flags"):
            if not isinstance(setup.settings.get(key), list):
                raise attune.SettingError(f"evaluator.{key}", "is needed, as a list")
        self.setup = setup
        self.gcc = ["gcc", *setup.settings.get("cflags", ["-Os"])]

    def describe(self) -> attune.Description:
        # The search starts from the flags that the baseline has.
        listing = output(*self.gcc, "-Q", "--help=optimizers")
        usual = dict(re.findall(r"^ +-f([\w-]+)\s+\[(enabled|disabled)\]", listing, re.MULTILINE))
        flags = self.setup.settings["flags"]
        if unknown := [flag for flag in flags if flag not in usual]:
            raise attune.SettingError("evaluator.flags", f"gcc has no -f{unknown[0]} that is on or off")
        start = attune.Point({flag: int(usual[flag] == "enabled") for flag in flags})
        space = attune.Space([attune.Param(flag, [0, 1]) for flag in flags], starts=[start])
        version = output("gcc", "--version").splitlines()[0]
        targets = [
            attune.Target(source, space, self.compile(source).metrics, version + output(*self.gcc, "-E", source))
            for source in self.setup.settings["sources"]
        ]
        folders = [str(Path(target.name).parent) for target in targets]
        return attune.Description(targets, metrics=["size"], tools=version, files=folders, versions={"gcc": version})

    def build(self, request: attune.Request) -> attune.Build:
        flags = [f"-f{flag}" if on else f"-fno-{flag}" for flag, on in request.point.params.items()]
        return self.compile(request.target, *flags)

    def compile(self, source: str, *flags: str) -> attune.Build:
        with NamedTemporaryFile(dir=self.setup.scratch) as built:
            output(*self.gcc, *flags, "-c", source, "-o", built.name)
            text, data = output("size", built.name).splitlines()[1].split()[:2]
            return attune.Build({"size": int(text) + int(data)}, code=Path(built.name).read_bytes())


if __name__ == "__main__":
    attune.serve_evaluator(GCC)

"""What the suites share: the options, the data, and measuring a feature."""

import argparse
import subprocess
import sys
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from datasets import Cache, Dataset, Form
from features import FEATURES, Feature, Steps
from race import CommandError, Figures, Track, medians

import commands

Outcome = Figures | str  # or why there are no figures
Needs = Iterable[tuple[Dataset, Form]]
OURS = Path(sys.executable)


class Bench:
    def __init__(self, options: argparse.Namespace, cache: Cache) -> None:
        self.options, self.cache = options, cache
        self.failures: list[CommandError] = []

    @cached_property
    def hotglue(self) -> Path:
        """The interpreter of an environment that has hotglue's package."""
        folder: Path = self.options.cache / "hotglue"
        if not (folder / "ready").exists():
            subprocess.run([OURS, "-m", "venv", folder], check=True)
            packages = ["gluestick==3.0.21", "orjson"]
            subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", *packages], check=True)
            (folder / "ready").touch()
        return folder / "bin/python"

    @property
    def features(self) -> list[Feature]:
        chosen = [FEATURES[name] for name in self.options.features]
        return [feature for feature in chosen if feature.any_shape or self.options.shape in (None, feature.shape)]

    def dataset(self, feature: Feature, rows: int) -> Dataset:
        return Dataset(self.options.shape or feature.shape, rows)

    def wants(self, interface: str) -> bool:
        return interface in self.options.interfaces

    def needs(self, feature: Feature, dataset: Dataset) -> Needs:
        runs = [steps for interface, steps in feature.ours.items() if self.wants(interface)]
        return [(dataset, step.form) for steps in runs for step in steps]

    def run(self, track: Track, steps: Steps, dataset: Dataset, python: Path = OURS) -> Figures:
        track.clear()
        for command, form in steps:
            track.load(self.cache.job(dataset, form))
            figures = track.run(commands.on(python, command))
        return figures

    def measure(self, track: Track, steps: Steps, dataset: Dataset) -> Figures:
        return medians([self.run(track, steps, dataset) for _ in range(self.options.runs)])

    def ours(self, track: Track, feature: Feature, interface: str, dataset: Dataset) -> Outcome:
        if interface not in feature.ours:
            return "this interface has no such call"
        try:
            figures = self.measure(track, feature.ours[interface], dataset)
        except CommandError as error:
            self.failures.append(error)
            return failure(error)
        print(f"{feature.name}, {interface}, {dataset.name}: {figures['work']:.4f} s", file=sys.stderr)
        return figures

    def fastest_peer(self, track: Track, feature: Feature, dataset: Dataset) -> Outcome:
        if not feature.peers:
            return "no general engine does this"
        try:
            found = [self.measure(track, steps, dataset) for steps in feature.peers]
        except CommandError as error:
            return failure(error)
        return min(found, key=lambda figures: figures["work"])

    def theirs(self, track: Track, feature: Feature, interface: str, dataset: Dataset) -> Outcome:
        """One run, since hotglue's package takes most of a suite's time."""
        if interface not in feature.hotglue:
            return "this interface has no such call"
        try:
            return self.run(track, feature.ours[interface], dataset, self.hotglue)
        except CommandError as error:
            return failure(error)


def failure(error: CommandError) -> str:
    head, *printed = str(error).splitlines()
    causes = [line for line in printed if "Error" in line] or printed or [head[head.rindex("failed") :]]
    return f"failed: {causes[-1].strip()[:150]}"

"""A default ``rhsac analyze`` against the last release's, and ``load`` of a DataFrame."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import rhsac
from benchmarks.measurement import Ratio, measure_seconds, simulate_named_table

ROOT, RELEASE = Path(__file__).parents[1], "3ff58b5"
#: The target speed-up for each shape of table.
TARGETS = {(100, 800): 1, (1000, 2500): 1, (200, 20_000): 1, (3000, 1000): 2}


def measure_processor_time(checkout: Path, table_path: Path, *options: str) -> float:
    """Return the processor time of ``rhsac analyze`` and all its child processes."""
    command = [sys.executable, "-m", "rhsac", "analyze", table_path, *options]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    with tempfile.TemporaryDirectory() as output_directory:
        command += ["--label", "label", "--scale", "log", "--out", output_directory]
        start = os.times()
        subprocess.check_output(command, cwd=checkout, env=environment)
        end = os.times()
        assert Path(output_directory, "tables", "pathways.csv").exists(), "no pathways were tested"
    return end.children_user + end.children_system - start.children_user - start.children_system


def measure_load() -> Ratio:
    table = simulate_named_table(1000, 20_000, seed=0)
    load = partial(rhsac.load, table, label="label", scale="log")
    times = measure_seconds(load, 2), measure_seconds(table.copy)
    description = "rhsac.load of a DataFrame of 1,000 by 20,000"
    return Ratio(description, "copying it", *times, 2, is_upper_bound=True)


def measure_ratios() -> Iterator[Ratio]:
    yield measure_load()
    with tempfile.TemporaryDirectory() as directory:
        release, table_path = Path(directory, "release"), Path(directory, "table.csv")
        subprocess.run(["git", "clone", "--quiet", ROOT, release], check=True)
        subprocess.run(["git", "-C", release, "checkout", "--quiet", RELEASE], check=True)
        for index, ((n_samples, n_features), target) in enumerate(TARGETS.items()):
            simulate_named_table(n_samples, n_features, seed=index).to_csv(table_path)
            if index == 0:  # Each checkout compiles its kernels on its first run.
                for checkout in (ROOT, release):
                    measure_processor_time(checkout, table_path, "--permutations", "19")
            times = (measure_processor_time(checkout, table_path) for checkout in (ROOT, release))
            description = f"rhsac analyze on {n_samples:,} by {n_features:,}, processor time"
            yield Ratio(description, f"release {RELEASE}", *times, target)

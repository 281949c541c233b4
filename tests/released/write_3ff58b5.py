"""Write the fixtures of commit 3ff58b5 from simulated data: ``python write_3ff58b5.py DIRECTORY``.

Run it with that commit installed. Never write the fixtures again with later code: they stand for
the files that users have stored.
"""

import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import rhsac
from rhsac.cli import main

#: For each case: its scale, its number of classes, its clustering method, and further options.
CASES = {
    "counts": ("counts", 2, "CompactRHSAC", []),
    "intensity": ("intensity", 2, "RHSAC", []),
    "log": ("log", 3, "CompactRHSAC", []),
    "ct": ("ct", 2, "CompactRHSAC", []),
    "ct-reference": ("ct", 2, "Golub", ["--reference", "hsa-miR-9001", "hsa-miR-9002"]),
    "delta-ct": ("delta-ct", 2, "Golub", []),
}
RAW_VALUES_FROM_LOG = {
    "counts": lambda log: np.floor(2 ** (log - 3)),
    "intensity": lambda log: np.round(2**log, 2),
    "log": lambda log: log.round(3),
    "ct": lambda log: (38 - log).round(2),
    "delta-ct": lambda log: (9 - log).round(2),
}
#: The cases of which a saved cohort and its validation tables are kept.
VALIDATED_CASES = ("counts", "ct", "ct-reference", "log")


def simulate_table(scale, class_count, sample_count, seed):
    """Return raw values with gaps, zeros or non-detects, after a label, a patient and a plate."""
    random = np.random.RandomState(seed)
    codes = np.arange(sample_count) % class_count
    noise = 0.7 * random.randn(sample_count, 20) + 0.3 * random.randn(sample_count, 1)
    log_values = np.linspace(14, 5, 20) + noise
    log_values[:, [3, 9, 16]] += np.outer(codes == 1, [1.8, -1.6, 2.0])
    log_values[:, [6, 12]] += np.outer(codes == 2, [2.0, -2.0])
    sample_names = pd.Index([f"{'SN'[seed]}{i:02}" for i in range(sample_count)], name="sample")
    feature_names = [f"hsa-miR-{9001 + j}" for j in range(20)]
    table = pd.DataFrame(RAW_VALUES_FROM_LOG[scale](log_values), sample_names, feature_names)
    if scale == "ct":
        table.iloc[1, 9] = table.iloc[2, 16] = 39
        table = table.astype(object).mask(table > 33, "Undetermined")
    elif scale == "counts":
        table.iloc[1, 9] = table.iloc[2, 16] = 0
    else:
        table.iloc[1, 3] = table.iloc[2, 9] = np.nan
    table.insert(0, "label", np.array(["control", "case", "other"])[codes])
    table.insert(1, "patient", [f"P{i // 2}" for i in range(sample_count)])
    table.insert(2, "plate", np.where(np.arange(sample_count) < sample_count / 2, "A", "B"))
    return table


def run_command(*arguments):
    assert main([str(argument) for argument in arguments]) == 0


def write_case(name, output_directory):
    scale, class_count, method, options = CASES[name]
    case_directory = output_directory / name
    case_directory.mkdir(parents=True)
    simulate_table(scale, class_count, 24, seed=0).to_csv("study.csv")
    simulate_table(scale, class_count, 12, seed=1).to_csv("cohort.csv")
    shutil.copy("cohort.csv", case_directory)
    reading = ["--label", "label", "--groups", "patient", "--scale", scale, *options]
    effort = ["--permutations", 99, "--repeats", 2]
    models = {"clusters": ["--method", method, "--max-k", 3], "panel": ["--panel", 4]}
    if name in VALIDATED_CASES:
        cohort = rhsac.load(
            "cohort.csv", label="label", groups="patient", scale=scale, reference=options[1:]
        )
        cohort.save(case_directory / "cohort")
    for kind, model_options in models.items():
        report, model_directory = f"{name}-{kind}", case_directory / kind
        run_command("analyze", "study.csv", *reading, *effort, *model_options, "--out", report)
        model_directory.mkdir()
        shutil.copy(Path(report, "model.json"), model_directory)
        predictions_path = model_directory / "predictions.csv"
        run_command("predict", report, "cohort.csv", "--scale", scale, "--out", predictions_path)
        model = rhsac.read_model(report)
        (model_directory / "formula.txt").write_text(f"{model.formula()}\n")
        if name in VALIDATED_CASES:
            validation = rhsac.validate(model, rhsac.load(case_directory / "cohort"))
            validation.held_out.to_csv(model_directory / "held_out.csv", index=False)
    if name == "counts":
        shutil.copy("study.csv", case_directory)
        shutil.copytree("counts-clusters", output_directory / "report")
        arguments = ["counts-panel", "cohort.csv", *reading, "--recalibrate"]
        run_command("validate", *arguments, "--out", "validation")
        run_command("predict", "validation", "study.csv", "--out", "recalibrated_predictions.csv")
        shutil.copytree("validation", output_directory / "validation")
        shutil.copy("recalibrated_predictions.csv", output_directory)


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for case_name in CASES:
            write_case(case_name, target)

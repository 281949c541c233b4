"""Write the fixtures of commit b48dc35 from simulated data: ``python write_b48dc35.py DIRECTORY``.

Run it with that release installed; ``b48dc35/`` was written by commit b48dc35. Never write a
release's folder again with later code. Its files stand for those that users have stored.
"""

import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import rhsac
from rhsac.cli import main
from rhsac.publish import results

#: For each scale: its values from log2 abundance, its method, and its number of classes.
SCALES = {
    "counts": (lambda log: np.round(2**log), "CompactRHSAC", 2),
    "intensity": (lambda log: np.round(2**log, 2), "RHSAC", 2),
    "log": (lambda log: log.round(3), "CompactRHSAC", 3),
    "ct": (lambda log: (38 - log).round(2), "CompactRHSAC", 2),
    "delta-ct": (lambda log: (9 - log).round(2), "Golub", 2),
}


def table(scale, n, seed):
    values, _, n_classes = SCALES[scale]
    random, codes = np.random.RandomState(seed), np.arange(n) % n_classes
    log = np.linspace(12, 5, 20) + 0.7 * random.randn(n, 20) + 0.3 * random.randn(n, 1)
    log[:, [3, 9, 18]] += np.outer(codes == 1, [1.6, -1.4, 1.8])
    log[:, [6, 12]] += np.outer(codes == 2, [1.8, -1.8])
    names = pd.Index([f"{'SN'[seed]}{i:02}" for i in range(n)], name="sample")
    frame = pd.DataFrame(values(log), names, [f"hsa-miR-{9001 + j}" for j in range(20)])
    if scale == "ct":
        frame = frame.astype(object).mask(frame > 33, "Undetermined")
    elif scale != "counts":
        frame.iloc[1, 3] = frame.iloc[2, 9] = np.nan
    return frame, np.array(["control", "case", "other"])[codes]


def run(*arguments):
    assert main(list(map(str, arguments))) == 0


def write(out):
    for scale, (_, method, _) in SCALES.items():
        frame, labels = table(scale, 24, 0)
        frame.assign(label=labels, patient=[f"P{i // 2}" for i in range(24)]).to_csv("made_up.csv")
        options = ["--label", "label", "--groups", "patient", "--scale", scale, "--method", method]
        run("analyze", "made_up.csv", *options, "--max-k", 3, "--permutations", 19, "--out", scale)
        folder = out / "models" / scale
        folder.mkdir(parents=True)
        shutil.copy(Path(scale, "model.json"), folder)
        table(scale, 6, 1)[0].to_csv(folder / "new.csv")
        run("predict", folder, folder / "new.csv", "--out", folder / "predictions.csv")
        if scale == "log":
            shutil.copy("made_up.csv", out)
            shutil.copy(Path(scale, "run.json"), out)
            study = rhsac.load(Path(scale, "study"))
    study.save(out / "study")
    replace(study, groups=None, pairs=study.groups, kind="paper").save(out / "study_with_pairs")
    errors = rhsac.delta_sweep(study.X, study.y, n_clusters=2, n_bootstraps=5, groups=study.groups)
    parameters = {"seed": 0, "n_clusters": 2, "n_bootstraps": 5}
    tables = {"errors": errors}
    results.save(
        out / "results", study, experiment="delta_sweep", parameters=parameters, tables=tables
    )


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write(target)

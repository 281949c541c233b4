"""How far the verdict can be trusted: ``python -m benchmarks.trust [PART ...] [--store]``.

Every analysis has the default settings. ``RHSAC_DATA`` must name the directory of real data files.
"""

import argparse
import json
import os
import runpy
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rhsac
from rhsac.analysis.choices import Choices
from rhsac.analysis.confounding.confounders import SIGNIFICANCE_LEVEL
from rhsac.analysis.confounding.design import StudyDesign
from rhsac.analysis.fitting.executor import CheckpointedExecutor
from rhsac.analysis.fitting.final_model import fit_final_model
from rhsac.analysis.run import evaluate_study
from rhsac.evaluation.metrics.accuracy import compute_accuracy
from rhsac.experiments.traps import TRAPS, simulate_trap

RESULTS_PATH = Path(__file__).parents[1] / "book" / "reference" / "trust.json"
SEED_COUNT, RUN_COUNT, SUBSET_COUNT = 40, 200, 20
#: Cohorts whose largest class supplies the traps' background values, in turn.
BACKGROUND_COHORTS = ("tcga_prad_tumour", "fetal_lung_smoke", "tcga_brca_er", "serum_breast_sister")


def map_seeds(task: Callable, count: int) -> list:
    return Parallel(-1)(delayed(task)(seed) for seed in range(count))


@cache
def load_background(name: str) -> np.ndarray:
    study = rhsac.load(name)
    X = study.X[study.y == study.y.mode()[0]]
    if study.groups is not None:
        X = X[~study.groups[X.index].duplicated()]
    return X.loc[:, X.std() > 0].sample(300, axis=1, random_state=0).to_numpy()


@cache
def load_external_traps() -> dict[str, Callable]:
    """Load the simulated traps stored beside the data, which are independent of our own."""
    script = Path(os.environ["RHSAC_DATA"]).parent / "cases" / "traps.py"
    return {make.__name__: make for make in runpy.run_path(str(script))["TRAPS"]}


def is_found(values: str, name: str, signal: bool, seed: int) -> bool:
    if values == "real":
        study = simulate_trap(
            name, seed, signal, load_background(BACKGROUND_COHORTS[seed % len(BACKGROUND_COHORTS)])
        )
    else:
        table = load_external_traps()[name](np.random.RandomState(seed), signal)
        study = rhsac.load(table, label="class")
    design, choices = StudyDesign.from_study(study), Choices()
    # A finding needs this test to pass, so where it fails the cross-validation can be skipped.
    if design.run_permutation_test(choices.permutations, choices.seed).p_value > SIGNIFICANCE_LEVEL:
        return False
    return evaluate_study(study, design, choices, CheckpointedExecutor())[2].verdict == "found"


def measure_traps() -> list[dict]:
    kinds = [("simulated", name) for name in load_external_traps()] + [
        ("real", name) for name in TRAPS
    ]
    return [
        {
            "values": values,
            "trap": name.replace("_", " "),
            "runs": SEED_COUNT,
            "false": sum(map_seeds(partial(is_found, values, name, False), SEED_COUNT)),
            "found": sum(map_seeds(partial(is_found, values, name, True), SEED_COUNT)),
        }
        for values, name in kinds
    ]


def measure_cohorts() -> list[dict]:
    names = ("breast_er", "cervical", "tcga_prad_tumour", "blood_alzheimer")
    return [{"study": name, "verdict": rhsac.analyze(rhsac.load(name)).verdict} for name in names]


def measure_seeds() -> list[dict]:
    study, columns = rhsac.load("breast_er"), ["balanced_error", "error", "n_features"]
    rows = [rhsac.analyze(study, seed=seed).summary[columns] for seed in range(10)]
    return pd.concat(rows).to_dict("records")


def fit_study(study: rhsac.Study) -> tuple[pd.Series, rhsac.Model]:
    design = StudyDesign.from_study(study)
    evaluator, held_out, _ = evaluate_study(study, design, Choices(), CheckpointedExecutor())
    accuracy = compute_accuracy(evaluator.tabulate_predictions(held_out.scores), study.positive)
    return accuracy.summary, fit_final_model(evaluator, held_out, found=True)


def is_error_covered(patients: int, replicates: int, effect: float, seed: int) -> bool:
    """Return whether the interval contains the saved model's error on 2,000 new patients."""
    random = np.random.RandomState(seed)

    def draw_samples(
        patient_count: int, run_count: int
    ) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        groups = np.repeat(np.arange(patient_count), run_count)
        X = random.randn(patient_count, 100)[groups] + 0.5 * random.randn(len(groups), 100)
        X[:, :10] += effect * np.outer(groups % 2, np.resize([1, -1], 10))
        return pd.DataFrame(X).add_prefix("f"), groups % 2, groups

    summary, model = fit_study(rhsac.Study(*draw_samples(patients, replicates)))
    X, y, _ = draw_samples(2000, 1)
    true_error = (model.predict(X)["predicted"] != y).mean()
    return bool(summary["balanced_low"] <= true_error <= summary["balanced_high"])


def measure_coverage() -> list[dict]:
    return [
        {
            "patients": patients,
            "replicates": replicates,
            "signal": bool(effect),
            "runs": RUN_COUNT,
            "covered": sum(
                map_seeds(partial(is_error_covered, patients, replicates, effect), RUN_COUNT)
            ),
        }
        for patients, replicates in ((12, 1), (30, 1), (8, 4))
        for effect in (0, 1.2)
    ]


def evaluate_imbalanced_subset(study: rhsac.Study, seed: int) -> dict:
    random, rare = np.random.RandomState(seed), study.y == study.y.value_counts().idxmin()
    class_subsets = [
        study.y[rare].sample(10, random_state=random),
        study.y[~rare].sample(90, random_state=random),
    ]
    y = pd.concat(class_subsets)
    X, X_test = study.X.loc[y.index], study.X.drop(y.index)
    ridge = LogisticRegressionCV(
        class_weight="balanced", scoring="balanced_accuracy", max_iter=1000
    )
    predictions = {
        "ours": fit_study(rhsac.Study(X, y))[1].predict(X_test)["predicted"],
        "ridge": make_pipeline(StandardScaler(), ridge).fit(X, y).predict(X_test),
    }
    y_test = study.y[X_test.index]
    return {
        name: 1 - balanced_accuracy_score(y_test, labels) for name, labels in predictions.items()
    }


def measure_rare_class() -> list[dict]:
    return map_seeds(partial(evaluate_imbalanced_subset, rhsac.load("tcga_brca_er")), SUBSET_COUNT)


PARTS = {
    "traps": measure_traps,
    "cohorts": measure_cohorts,
    "seeds": measure_seeds,
    "coverage": measure_coverage,
    "rare_class": measure_rare_class,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.trust", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--store", action="store_true", help="put a whole run into the book")
    arguments = parser.parse_args()
    if set(arguments.parts) - set(PARTS) or (arguments.store and arguments.parts):
        parser.error(f"name some of {', '.join(PARTS)}, or use --store to run them all")
    if not Path(os.environ.get("RHSAC_DATA", ""), "atlas").is_dir():
        parser.error("RHSAC_DATA must name the data directory that holds the atlas")
    os.environ["TQDM_DISABLE"] = "1"
    record = {}
    for name in arguments.parts or PARTS:
        record[name] = PARTS[name]()
        print(f"\n{name}\n{pd.DataFrame(record[name]).round(3).to_string(index=False)}", flush=True)
    if arguments.store:
        RESULTS_PATH.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    # Workers must find the tasks under the module's own name.
    from benchmarks import trust

    trust.main()

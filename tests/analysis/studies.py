"""Small studies with a known effect, and helpers to analyse them."""

import numpy as np
import pandas as pd
from bs4 import BeautifulSoup

import rhsac
from rhsac.analysis.choices import Choices
from rhsac.analysis.confounding.design import StudyDesign
from rhsac.analysis.fitting.executor import CheckpointedExecutor
from rhsac.analysis.run import evaluate_study


def make_study(class_sizes, effect, seed=0, feature_count=100):
    """Return a study whose first ten features shift by ``effect`` from each class to the next."""
    y = np.repeat(np.arange(len(class_sizes)), class_sizes)
    X = np.random.RandomState(seed).randn(len(y), feature_count) + 8
    X[:, :10] += effect * np.outer(y, np.resize([1, -1], 10))
    return rhsac.Study(pd.DataFrame(X).add_prefix("f"), pd.Series(y))


def evaluate_once(study, **options):
    """Return the result of ``evaluate_study`` for one repeat."""
    choices = Choices(repeats=1, **options)
    design = StudyDesign.from_study(study, choices.batch)
    return evaluate_study(study, design, choices, CheckpointedExecutor())


def extract_text(markup):
    """Return the text of some HTML, with single spaces."""
    return " ".join(BeautifulSoup(markup, "html.parser").get_text().split())

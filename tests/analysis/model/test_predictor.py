import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

import rhsac
from rhsac.analysis.model.checks import list_warnings, measure_shift
from rhsac.analysis.model.export import export_cluster_model, export_panel_model
from rhsac.analysis.model.predictor import read_model
from rhsac.analysis.model.serialization import FORMAT
from rhsac.methods.registry import SUPERVISED_ROLES, entries
from tests.analysis.model.models import (
    convert_to_raw,
    fit_cluster_model,
    fit_panel_model,
    impute_values,
    simulate_cohort,
)

FORMAT_1_PATH = Path(__file__).with_name("model_format_1.json")


def simulate_split_study(n_classes, seed=0):
    """A small study with gaps, and other samples from the same source."""
    whole = rhsac.simulate(120, 40, n_classes=n_classes, effect=1.0, random_state=seed)
    X = whole.X.mask(np.random.RandomState(seed).rand(*whole.X.shape) < 0.05)
    train = whole.y.groupby(whole.y).head(9).index
    return rhsac.Study(X.loc[train], whole.y[train]), X.drop(index=train)


@pytest.fixture(scope="module", params=[fit_cluster_model, fit_panel_model])
def fitted(request):
    study, new = simulate_split_study(3)
    return request.param(study)[0], new


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("entry", entries(*SUPERVISED_ROLES), ids=lambda entry: entry.name)
def test_the_stored_model_gives_the_classifier_s_scores(entry, n_classes, tmp_path):
    study, new = simulate_split_study(n_classes)
    model, expected = fit_cluster_model(study, entry.make(4), 4)
    model.save(tmp_path / "model.json")
    model, scores = read_model(tmp_path), expected(new)
    np.testing.assert_allclose(model.class_scores(new), scores, atol=1e-9)
    assert model.predict(new)["predicted"].tolist() == [model.classes[i] for i in scores.argmax(1)]
    assert len(repr(model)) < 150


class Squared(rhsac.Golub):
    def transform(self, X):
        return super().transform(X) ** 2


class Capped(rhsac.Golub):
    def fit(self, X, y):
        self.top_ = X.max()
        return super().fit(X, y)

    def transform(self, X):
        return super().transform(X).clip(max=self.top_)


@pytest.mark.parametrize("method", [Squared(2), Capped(2), rhsac.PrincipalComponents(2), PCA(2)])
def test_a_method_with_its_own_projection_is_refused(method):
    study, _ = simulate_split_study(2)
    method.fit(impute_values(study), study.y.to_numpy())
    with pytest.raises(rhsac.InputError, match="projection of its own"):
        export_cluster_model(method, np.eye(2), np.zeros(2), study, True)


def test_a_panel_gives_its_scores_whatever_a_sample_s_level():
    study, new = simulate_split_study(3)
    model, expected = fit_panel_model(study)
    whole = new[model.features].notna().all(axis=1)
    assert 0 < whole.sum() < len(new)
    np.testing.assert_allclose(model.class_scores(new[whole]), expected(new[whole]), atol=1e-9)
    moved = new[model.features].add(np.linspace(-20, 20, len(new)), axis=0)
    pd.testing.assert_frame_equal(model.predict(moved), model.predict(new))
    with pytest.raises(rhsac.InputError, match="sum to zero"):
        export_panel_model([0, 1], np.ones((2, 3)), np.zeros(3), study, True)


@pytest.mark.parametrize("scale", ["counts", "ct", "log"])
def test_a_panel_needs_its_members_raw_values_and_no_others(scale):
    table = convert_to_raw(simulate_cohort(0), scale)
    study = rhsac.load(table, label="state", scale=scale)
    model, clusters = fit_panel_model(study)[0], fit_cluster_model(study)[0]
    few, whole = (
        model.predict(rhsac.load_new(part, model.preparation, model.features).X)
        for part in (table[model.features], table)
    )
    pd.testing.assert_frame_equal(few, whole)
    np.testing.assert_allclose(few["score"], model.predict(study.X)["score"], atol=1e-3)
    assert model.n_assays == 5
    needed = {*clusters.features, *clusters.preparation.get("reference", ())}
    assert clusters.n_assays == (80 if scale == "counts" else len(needed))


@pytest.mark.parametrize(("scale", "nothing", "floor"), [("counts", 0, 0), ("ct", 40, -15)])
def test_an_undetected_member_lies_at_the_floor_whatever_the_input(scale, nothing, floor):
    table = convert_to_raw(simulate_cohort(0), scale)
    model = fit_panel_model(rhsac.load(table, label="state", scale=scale))[0]
    one = table[model.features].iloc[0]
    new = pd.DataFrame([one, one * 8 if scale == "counts" else one - 3], ["less", "more"])
    new[model.features[0]] = nothing
    X = rhsac.load_new(new, model.preparation, model.features, scale=scale).X
    np.testing.assert_allclose(X.loc["less"], X.loc["more"], atol=1e-5)
    assert X.iat[0, 0] == floor


def evaluate_formula(text, formula, sample):
    """Work out a spreadsheet formula, which is also arithmetic in Python."""
    assert re.fullmatch(r"=[-+*.0-9A-Z]+", text)
    return eval(text[1:], {f"{letter}2": sample[name] for letter, name in formula.columns.items()})


@pytest.mark.parametrize("positive", ["normal", "tumour"])
def test_a_panel_s_formula_works_on_raw_ct_and_on_log_values(positive):
    table = convert_to_raw(simulate_cohort(0), "ct")
    study = rhsac.load(table, label="state", scale="ct", positive=positive)
    model = fit_panel_model(study)[0]
    for kind, cells in (("ct", table), ("log", study.X), ("log", study.X + 1000)):
        formula = model.formula(kind)
        scores = [
            evaluate_formula(formula.scores[positive], formula, row) for _, row in cells.iterrows()
        ]
        leads = np.array(scores) - formula.cut_off
        np.testing.assert_allclose(leads, model.predict(study.X)["score"], atol=0.01)
        assert f"means {positive}" in str(formula)


def test_with_three_classes_each_has_a_formula(fitted):
    model, new = fitted
    formula, new = model.formula(), new.fillna(new.median())
    scores = [
        [evaluate_formula(formula.scores[label], formula, row) for label in model.classes]
        for _, row in new.iterrows()
    ]
    np.testing.assert_allclose(scores, model.class_scores(new), atol=0.02)


@given(st.randoms(use_true_random=False))
def test_a_sample_gets_the_same_answer_alone_and_in_any_order_of_columns(fitted, random):
    model, new = fitted
    row, columns = random.randrange(len(new)), random.sample(list(new), new.shape[1])
    alone = model.predict(new.iloc[[row]][columns].assign(unknown=1.0))
    pd.testing.assert_frame_equal(alone, model.predict(new).iloc[[row]], check_exact=True)


@pytest.mark.parametrize("positive", ["control", "disease"])
def test_clusters_are_higher_in_the_positive_class(positive):
    study = replace(rhsac.simulate(), positive=positive)
    model = fit_cluster_model(study, rhsac.RHSAC(3))[0]
    assert (model.scores(study.X)[study.y == positive].mean() > 0).all()
    predictions = model.predict(study.X)
    assert ((predictions["score"] > 0) == (predictions["predicted"] == positive)).all()


def test_missing_members_are_listed(fitted):
    model, new = fitted
    missing = model.members["feature"].iloc[[0, -1]].tolist()
    with pytest.raises(rhsac.InputError, match=f"lacks 2 .*: '{missing[0]}', '{missing[1]}'"):
        model.predict(new.drop(columns=missing))
    with pytest.raises(rhsac.InputError, match=f"more than one column for {missing[0]}"):
        model.predict(pd.concat([new, new[missing[0]]], axis=1))


def test_doubtful_samples_are_named(fitted):
    model, new = fitted
    unusual = (
        new.fillna(new.median())
        .iloc[:30]
        .rename(index=dict(zip(new.index, ["fine", "empty", "wild"], strict=False)))
    )
    unusual.loc["empty"] = np.nan
    unusual.loc["wild", model.features] += 9 * np.resize([1, -1], len(model.features))

    def list_model_warnings(model, X):
        return list_warnings(model, model.predict(X), measure_shift(model, X))

    assert list_model_warnings(model, unusual.iloc[:1]) == []
    nothing, empty, wild = list_model_warnings(replace(model, found=False), unusual)
    assert "found nothing" in nothing
    assert "no value" in empty and "empty" in empty and "fine" not in empty
    assert "outside" in wild and "wild" in wild


def test_a_model_in_the_released_format_still_predicts():
    """The expected scores and classes are worked out from the file as the reference page says."""
    record, model = json.loads(FORMAT_1_PATH.read_bytes()), read_model(FORMAT_1_PATH)
    names = model.members["feature"]
    new = pd.DataFrame(np.random.RandomState(0).normal(8, 3, (40, len(names))), columns=names)
    new.iloc[::3, 0] = np.nan
    for (_, sample), answer in zip(new.iterrows(), model.predict(new)["predicted"], strict=True):
        scores = []
        for cluster in record["clusters"]:
            terms = [
                m["sign"] * (sample.fillna(m["median"])[m["feature"]] - m["center"]) / m["scale"]
                for m in cluster["members"]
            ]
            scores.append((np.mean(terms) - cluster["mean"]) / cluster["sd"])
        votes = [
            c["classes"][0 if np.dot(c["weights"], scores) + c["intercept"] > 0 else 1]
            for c in record["contests"]
        ]
        assert answer == max(record["classes"], key=votes.count)
    assert model.predict(new)["predicted"].nunique() == 3


def test_a_model_of_format_1_is_saved_in_the_current_format_and_predicts_alike(tmp_path):
    model = read_model(FORMAT_1_PATH)
    model.save(tmp_path / "model.json")
    assert json.loads((tmp_path / "model.json").read_bytes())["format"] == FORMAT
    X = pd.DataFrame(np.random.RandomState(0).normal(8, 3, (40, len(model.features))))
    X.columns = model.features
    pd.testing.assert_frame_equal(read_model(tmp_path).predict(X), model.predict(X))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"format": 1', '"format": 4'), "format 4.*Upgrade"),
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"sign": 1', '"sign": -1', 1), "edited"),
        (lambda text: '{"format": 1}', "damaged"),
        (lambda text: "[1]", "another kind of file"),
        (lambda text: "", "damaged"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(change, message, tmp_path):
    text = change(FORMAT_1_PATH.read_text(encoding="utf-8"))
    (tmp_path / "model.json").write_text(text, encoding="utf-8")
    with pytest.raises(rhsac.InputError, match=message):
        read_model(tmp_path)


def test_a_directory_without_a_model_is_refused(tmp_path):
    with pytest.raises(rhsac.InputError, match="There is no model"):
        read_model(tmp_path)

"""The public model: a LinearModel, with the preprocessing and feature matching that feed it."""

from pathlib import Path
from typing import Any

import pandas as pd

from rhsac.analysis.model.formula import Formula, build_formula
from rhsac.analysis.model.matching import select_feature_values
from rhsac.analysis.model.serialization import (
    SavedModel,
    encode_model,
    read_model_file,
    write_model_file,
)
from rhsac.arrays import FloatArray
from rhsac.formatting import format_count, format_names
from rhsac.output.atomic import PathLike


def _make_record_property(key: str) -> Any:
    return property(lambda model: encode_model(model)[key], doc=":meta private:")


class Model(SavedModel):
    """Clusters and a linear classifier. A feature of a selector or a panel is a cluster of one.

    :func:`rhsac.analyze` fits one, and :func:`rhsac.read_model` reads one.

    Attributes
    ----------
    method : str
        The method that chose the members, with its settings.
    classes : list
    positive
        With two classes, the one that a score above zero stands for.
    found : bool
        Whether the analysis showed that the model does better than chance.
    panel : bool
        Whether the weights on the members' log values sum to zero, so that a sample's overall
        level does not matter.
    preparation : dict
        How to prepare new samples, for :func:`rhsac.load_new`.
    clusters, weights, intercepts, shares, training, contests
        Copies of the entries of :doc:`the model's file </book/reference/model>`.
    """

    clusters, weights, intercepts = map(
        _make_record_property, ("clusters", "weights", "intercepts")
    )
    shares, training, contests = map(_make_record_property, ("shares", "training", "contests"))

    @property
    def classes(self) -> list[Any]:
        """:meta private:"""
        return self.classifier.classes

    @property
    def positive(self) -> Any:
        """:meta private:"""
        return self.classifier.positive

    @property
    def panel(self) -> bool:
        """:meta private:"""
        return self.classifier.is_panel

    @property
    def preparation(self) -> dict[str, Any]:
        """:meta private:"""
        return self.preprocessor.to_dict()

    @property
    def members(self) -> pd.DataFrame:
        """A row for each member, in order of joining, with its ``cluster`` and ``higher_in``."""
        return self.classifier.members.copy(deep=False)

    @property
    def features(self) -> list[str]:
        """The members' names."""
        return self.classifier.members["feature"].unique().tolist()

    @property
    def n_assays(self) -> int:
        """How many features a new sample needs: members, and the references or whole library."""
        return len({*self.features, *self.preprocessor.required_features})

    def __repr__(self) -> str:
        size, cluster_count = (
            format_count(len(self.features), "feature"),
            len(self.classifier.clusters),
        )
        if self.panel:
            size = f"a panel of {size}"
        elif cluster_count < len(self.features):
            size += f" in {format_count(cluster_count, 'cluster')}"
        return (
            f"<Model of {format_names(self.classes, 4)}: {size}; needs "
            f"{format_count(self.n_assays, 'assay')}{'' if self.found else '; nothing was found'}>"
        )

    def values(self, X: pd.DataFrame) -> FloatArray:
        """Select each member's column of a table, by name or by miRBase accession.

        Returns
        -------
        ndarray of shape (n_samples, n_members)
        """
        return select_feature_values(X, self.members["feature"].tolist())

    def levelled(self, X: pd.DataFrame) -> FloatArray:
        """Return the members' values; in a panel, with each sample shifted to the study's level.

        Returns
        -------
        ndarray of shape (n_samples, n_members)
        """
        return self.classifier.center_samples(self.values(X))

    def signed(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return each member's term in its cluster's mean: imputed, standardized and signed.

        Returns
        -------
        DataFrame
        """
        terms = self.classifier.compute_terms(self.values(X))
        return pd.DataFrame(terms, X.index, self.members["feature"])

    def scores(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return each cluster's score, in standard deviations of the training samples.

        Returns
        -------
        DataFrame
        """
        names = [cluster.name for cluster in self.classifier.clusters]
        return pd.DataFrame(self.classifier.compute_cluster_scores(self.values(X)), X.index, names)

    def linear(self) -> tuple[FloatArray, FloatArray]:
        """Return the coefficients that turn cluster scores into class scores.

        Returns
        -------
        weights : ndarray of shape (n_clusters, n_classes)
        intercepts : ndarray of shape (n_classes,)
        """
        return self.classifier.weights.copy(), self.classifier.intercepts.copy()

    def class_scores(self, X: pd.DataFrame) -> FloatArray:
        """Return each class's score: its log odds, were the classes equally common.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        return self.classifier.compute_class_scores(self.values(X))

    def predict(self, X: pd.DataFrame) -> pd.DataFrame:
        """Classify prepared samples, such as ``study.X`` or what :func:`rhsac.load_new` returns.

        Returns
        -------
        predictions : DataFrame
            The ``predicted`` class, and the ``margin`` by which it won; how many members were
            ``filled`` with the training median, and how many lay ``outside`` the training range;
            the ``score`` (with two classes, above 0 for the positive one) and each class's
            ``probability``, which a model that votes lacks; and each cluster's score.
        """
        table = self.classifier.predict(self.values(X)).set_axis(X.index)
        return table if self.panel else pd.concat([table, self.scores(X)], axis=1)

    def formula(self, values: str = "log") -> Formula:
        """Write the model out for a spreadsheet.

        Parameters
        ----------
        values : {"log", "ct"}
            What the cells hold: log values as in ``study.X``, or for a panel raw Ct values. A
            panel's log values need no normalisation. Its cut-off holds for Ct values only if the
            study was itself of them.

        Returns
        -------
        Formula
            It prints as text, and has ``columns``, ``scores``, ``cut_off`` and ``rule``.
        """
        return build_formula(self.classifier, values)

    def save(self, path: PathLike) -> None:
        """Write the JSON file that :func:`rhsac.read_model` reads.

        Returns
        -------
        None
        """
        write_model_file(self, Path(path))


def read_model(path: PathLike) -> Model:
    """Read a model, from its file or from the directory that ``rhsac analyze`` wrote.

    Returns
    -------
    Model
    """
    return Model(**vars(read_model_file(Path(path))))

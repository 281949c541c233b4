"""A labelled expression table, with its raw values and the record of how it was prepared."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rhsac.data.core.dataframes import convert_polars
from rhsac.data.core.table import RawTable
from rhsac.data.metadata.positive import choose_positive_class
from rhsac.data.preprocessing.preprocessor import Preprocessor
from rhsac.data.serialization import compute_study_checksum, write_study
from rhsac.errors import InputError
from rhsac.formatting import format_names
from rhsac.output.atomic import PathLike


@dataclass(eq=False, repr=False)
class Study:
    """Expression values and classes, ready for a method. See :func:`load` and :func:`simulate`.

    ``Study(X, y)`` takes log values as an array, or as a pandas or polars DataFrame.

    Attributes
    ----------
    X : DataFrame of shape (n_samples, n_features)
        Values in the file's order, with gaps kept as NaN. Higher means more abundant.
    y : Series
        Each sample's class.
    groups : Series or None
        What each sample belongs to, such as its patient. A group is never split between training
        and test samples.
    samples : DataFrame
        The samples' annotation, as text.
    notes : list of str
        What was dropped, merged or transformed, in words.
    name : str
        A short name, for directories.
    title : str
        A name for readers.
    kind : {"paper", "companion", "atlas", "simulated", "user"}
    positive : str
        The class in which clusters are shown to be higher; by default the least like a control.
    species : str or None
        Such as ``"Homo sapiens"``, where it is known.
    truth : DataFrame or None
        In a simulated study, each feature's planted ``cluster`` (-1 for none), its ``sign``
        (0 for none) and its class-unrelated ``block`` (-1 for none).
    preparation : dict
        What :func:`rhsac.load_new` needs to treat new samples alike. Plain JSON.
    quality : DataFrame
        Each sample's quality metrics, taken from the raw values, such as ``depth`` or ``mean Ct``.
    batch : list of str
        The fields of ``samples`` that are known to be technical, such as the plate.
    raw : DataFrame or None
        The values from which :func:`load` prepared ``X``, controls included.
    """

    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None = None
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)
    name: str = "study"
    title: str = "Study"
    kind: str = "user"
    positive: Any = None
    species: str | None = None
    truth: pd.DataFrame | None = None
    preparation: dict[str, Any] = field(default_factory=dict)
    quality: pd.DataFrame = field(default_factory=pd.DataFrame)
    batch: list[str] = field(default_factory=list)
    raw: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        self.X = _convert_values(self.X, getattr(self.y, "index", None))
        index = self.X.index
        self.y = _convert_vector("y", self.y, index)
        if self.groups is not None:
            self.groups = _convert_vector("groups", self.groups, index)
        self.samples = convert_polars(self.samples).reindex(index)
        self.quality = self.quality.reindex(index).astype(float)
        if self.truth is not None and self.X.columns.isin(self.truth.index).all():
            self.truth = self.truth.loc[self.X.columns]
        elif self.truth is not None:
            self.truth = None
        if self.raw is not None:
            self.raw = self.raw.reindex(index) if index.isin(self.raw.index).all() else None
        classes = self.y.unique().tolist()
        if self.positive is None:
            self.positive = choose_positive_class(classes)
        elif self.positive in classes:  # It may be a NumPy scalar, which JSON cannot hold.
            self.positive = classes[classes.index(self.positive)]

    def __repr__(self) -> str:
        class_sizes = self.y.value_counts().sort_index()
        classes = ", ".join(f"{label} {size}" for label, size in class_sizes.items())
        sample_count, feature_count = self.X.shape
        return f"<Study {self.name}: {sample_count} samples by {feature_count} features; {classes}>"

    @property
    def preprocessor(self) -> Preprocessor:
        """The typed form of ``preparation``.

        :meta private:
        """
        return Preprocessor.from_dict(self.preparation)

    def checksum(self) -> str:
        """Hash all that a result can depend on: values, names, classes, groups and annotation.

        Returns
        -------
        str
            A SHA-256, in hexadecimal.
        """
        return compute_study_checksum(vars(self))

    def save(self, folder: PathLike) -> Path:
        """Write a directory that :func:`load` reads back exactly. Only a saved study is replaced.

        Returns
        -------
        Path
            The directory.
        """
        write_study(vars(self), Path(folder))
        return Path(folder)


def get_raw_table(study: Study) -> RawTable | None:
    """Return the study's raw values, or None if it has none or its ``X`` was edited since."""
    X, raw = study.X, study.raw
    if raw is None or not (X.index.is_unique and X.index.equals(raw.index)):
        return None
    # A Ct value is NaN in X exactly where its well was never run.
    untested = X.isna().reindex(columns=raw.columns, fill_value=False)
    table = RawTable(study.title, raw, study.samples, untested=untested)
    try:
        expected = study.preprocessor.transform(table).X.reindex(columns=X.columns)
    except InputError:
        return None
    return table if np.allclose(expected, X, rtol=0, atol=1e-4, equal_nan=True) else None


def _convert_values(X: Any, label_index: Any) -> pd.DataFrame:
    """Return ``X`` as a DataFrame of floats. Without row names it takes those of the labels."""
    if not isinstance(X, pd.DataFrame):
        if not isinstance(X := convert_polars(X), pd.DataFrame):
            if (array := np.asarray(X, dtype=object if isinstance(X, list) else None)).ndim != 2:
                raise InputError(
                    f"X must be a table, samples by features; got shape {array.shape}."
                )
            X = pd.DataFrame(array).add_prefix("x")
        if isinstance(label_index, pd.Index) and len(label_index) == len(X):
            X = X.set_axis(label_index)
    if X.empty or X.index.nlevels > 1 or X.columns.nlevels > 1:
        raise InputError(f"X must have samples and features, each on a flat index; got {X.shape}.")
    if X.columns.has_duplicates:
        duplicates = format_names(X.columns[X.columns.duplicated()].unique())
        raise InputError(f"X repeats feature names: {duplicates}. rhsac.load merges them.")
    if set(X.dtypes) == {np.dtype(float)}:
        return X
    try:
        return pd.DataFrame(X.to_numpy(dtype=float, na_value=np.nan), X.index, X.columns)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"X must hold only numbers: {error}. rhsac.load reads a table that also has annotation."
        ) from None


def _convert_vector(name: str, values: Any, index: pd.Index) -> pd.Series:
    """Return one value for each sample as a Series of a plain dtype, with no missing value."""
    if np.ndim(values) != 1:
        raise InputError(f"{name} must have one value a sample; got shape {np.shape(values)}.")
    if len(values) != len(index):
        raise InputError(f"X has {len(index)} samples but {name} has {len(values)}.")
    if isinstance(values, pd.Series) and not values.index.equals(index):
        raise InputError(f"{name} is indexed differently from X; use {name}.loc[X.index].")
    vector = pd.Series(list(values), index, name=getattr(values, "name", None) or None)
    if vector.isna().any():
        missing = format_names(index[vector.isna()])
        raise InputError(f"{name} is missing (NaN) for the samples {missing}; leave them out.")
    if vector.dtype == object and len({isinstance(value, str) for value in vector}) > 1:
        raise InputError(f"{name} mixes text and numbers; use one or the other.")
    return vector

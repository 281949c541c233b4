"""The model whose error is estimated: impute, apply the method, standardise, classify."""

from typing import Any

from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from rhsac.errors import InputError
from rhsac.evaluation.ordered import OrderedTransformer
from rhsac.methods.base import is_native_method
from rhsac.model_selection.imputation import MedianImputer
from rhsac.validation import check_count


def check_method(method: Any) -> None:
    """Raise ``InputError`` unless ``method`` is a scikit-learn transformer."""
    required = ("get_params", "fit", "transform")
    if isinstance(method, type) or not all(hasattr(method, name) for name in required):
        raise InputError(f"method must be a transformer, such as RHSAC(); got {method!r}.")


def check_classifier(classifier: Any) -> None:
    """Raise ``InputError`` unless ``classifier`` is None or a scikit-learn classifier."""
    is_estimator = isinstance(classifier, BaseEstimator)
    if classifier is not None and not (is_estimator and is_classifier(classifier)):
        raise InputError(f"classifier must be one such as SVC(); got {classifier!r}.")


def make_model(method: Any, k: int, classifier: Any = None) -> Pipeline:
    """Build the pipeline whose error :func:`error_curve` estimates at k.

    Its steps are ``fill`` (training medians), ``method`` (the first k outputs), ``scale`` and
    ``classify``, which is ``SVC(kernel="linear", C=1)`` unless another classifier is given.

    Returns
    -------
    model : Pipeline
        Not yet fitted.

    Examples
    --------
    >>> import rhsac
    >>> X = [[1, 4], [3, 5], [2, 1], [4, float("nan")], [5, 0]]
    >>> model = rhsac.make_model(rhsac.RHSAC(), 1).fit(X, ["a", "a", "b", "b", "b"])
    >>> model.predict([[1, 6]]).tolist()
    ['a']
    """
    check_method(method)
    check_classifier(classifier)
    check_count("k", k)
    if not is_native_method(method):
        first_k = OrderedTransformer(method, k)
    else:
        limit = {method.limit_parameter: k} if method.limit_parameter else {}
        first_k = clone(method).set_params(**limit)
    classifier = SVC(kernel="linear", C=1) if classifier is None else clone(classifier)
    # The imputed table stays a DataFrame, so that the method receives the feature names.
    imputer = MedianImputer().set_output(transform="pandas")
    steps = {"fill": imputer, "method": first_k, "scale": StandardScaler(), "classify": classifier}
    return Pipeline(list(steps.items()))

"""A simulated miRNA study in which the truth is known."""

import numpy as np
import pandas as pd

from rhsac.data.study import Study
from rhsac.errors import InputError
from rhsac.validation import check_count

# Standard deviations, in log2 units. Every feature also has noise of its own, of about 1.
_CLUSTER_NOISE_SD = 0.45
_BLOCK_NOISE_SD = 2.0


def simulate(
    n_samples: int = 60,
    n_features: int = 300,
    *,
    n_classes: int = 2,
    effect: float = 1.4,
    n_clusters: int = 3,
    cluster_size: int = 8,
    n_blocks: int = 4,
    random_state: int = 0,
) -> Study:
    """Simulate log2 expression with planted, signed clusters that follow the classes.

    The members of a planted cluster rise (sign +1) or fall (sign -1) together in one class.
    Half of the other features form co-expressed blocks that have nothing to do with the classes
    and carry most of the variance, so that unsupervised clustering finds them instead.

    Parameters
    ----------
    n_samples, n_features, n_classes : int
        The size. Classes are as equal as can be; two are called ``control`` and ``disease``.
    effect : float
        The log2 fold change of the first cluster's members. Later clusters fade to 70% of it.
        With 0 nothing is planted; with ``n_blocks=0`` too, the table is independent noise.
    n_clusters, cluster_size : int
        How many clusters are planted, and the members of each. A third of them have sign -1.
    n_blocks : int
        The number of class-unrelated blocks.
    random_state : int
        The seed. The same seed gives the same study on every computer.

    Returns
    -------
    Study
        Its ``truth`` gives each feature's planted cluster, sign and block.

    Examples
    --------
    >>> from rhsac import simulate
    >>> simulate()
    <Study simulated: 60 samples by 300 features; control 30, disease 30>
    """
    check_count("n_classes", n_classes, 2)
    check_count("n_samples", n_samples, 2 * n_classes)
    check_count("n_clusters", n_clusters, 0)
    check_count("cluster_size", cluster_size)
    check_count("n_blocks", n_blocks, 0)
    if not 0 <= effect < np.inf:
        raise InputError(f"effect must be a number of at least 0; got {effect!r}.")
    n_clusters = n_clusters if effect else 0
    planted_count = n_clusters * cluster_size
    check_count("n_features", n_features, max(1, planted_count))

    random = np.random.RandomState(random_state)
    codes = np.arange(n_samples) * n_classes // n_samples
    level = 4 + random.gamma(3, 1.2, n_features)  # many rare miRNAs and a few abundant ones
    values = level + random.uniform(0.8, 1.2, n_features) * random.randn(n_samples, n_features)
    cluster, sign, block = np.full((3, n_features), [[-1], [0], [-1]])
    order = random.permutation(n_features)
    for index, strength in enumerate(effect * np.linspace(1, 0.7, n_clusters)):
        members = order[index * cluster_size : (index + 1) * cluster_size]
        cluster[members] = index
        sign[members] = np.where(np.arange(cluster_size) % 3 == 2, -1, 1)
        is_raised = codes == n_classes - 1 - index % (n_classes - 1)
        activity = strength * (is_raised - 0.5) + _CLUSTER_NOISE_SD * random.randn(n_samples)
        values[:, members] += np.outer(activity, sign[members])
    for index in range(n_blocks):
        members = order[planted_count : (planted_count + n_features) // 2][index::n_blocks]
        block[members] = index
        values[:, members] += _BLOCK_NOISE_SD * random.randn(n_samples, 1)

    samples = _make_names("S", n_samples, "sample")
    features = _make_names("sim-", n_features, "feature")
    classes = ["control", "disease"] if n_classes == 2 else _make_names("type ", n_classes, "class")
    y = pd.Series([classes[code] for code in codes], index=samples, name="class")
    return Study(
        X=pd.DataFrame(values.round(6), index=samples, columns=features),
        y=y,
        samples=y.to_frame(),
        notes=[
            f"Simulated with seed {random_state}: {n_clusters} planted clusters of {cluster_size} "
            f"features, an effect of {effect:g}, and {n_blocks} blocks unrelated to the classes."
        ],
        name="simulated",
        title="Simulated study",
        kind="simulated",
        truth=pd.DataFrame({"cluster": cluster, "sign": sign, "block": block}, index=features),
        preparation={"scale": "log"},
    )


def _make_names(prefix: str, count: int, name: str) -> pd.Index:
    return pd.Index([f"{prefix}{i:0{len(str(count))}}" for i in range(1, count + 1)], name=name)

"""Score our clusters on Pelora's and Wilma's resamples: ``python -m devtools.peers``.

It reads the prepared tables, their stored resamples and the errors measured with supclust, and
writes the table that the chapter on the compact method shows.
"""

import pandas as pd

import rhsac
from devtools.shared_files import (
    PREPARED_TABLES,
    get_reference_file,
    load_prepared_table,
    load_reference_resamples,
)
from rhsac.methods.base import Clusterer
from rhsac.output.tables import write_csv
from rhsac.publish.sources import ROOT

TABLE_PATH = ROOT / "book" / "reference" / "against_peers.csv"
#: The compact method was designed on these tables alone. The others were held out.
DEVELOPMENT_TABLES = ("breast_er", "cervical", "colon_genes", "nine_tissues")


def score_table(name: str, peers: pd.DataFrame) -> pd.DataFrame:
    """Return one table's B.632+ errors and ratios, with a row for each number of clusters."""
    (X, y), resamples = load_prepared_table(name), load_reference_resamples(name)
    ks = pd.Index([1, 3, 5] if y.nunique() == 2 else [3, 10], name="k")

    def compute_curve(method: Clusterer) -> pd.DataFrame:
        return rhsac.error_curve(method, X, y, resamples=resamples).set_index("k").loc[ks]

    compact, paper = compute_curve(rhsac.CompactRHSAC(ks[-1])), compute_curve(rhsac.RHSAC(ks[-1]))
    peer_errors = peers[peers["data"] == name].pivot(index="k", columns="method", values="b632plus")
    table = pd.DataFrame(
        {
            "data": name,
            "half": "development" if name in DEVELOPMENT_TABLES else "held out",
            "samples": X.shape[0],
            "features": X.shape[1],
            "classes": y.nunique(),
            "compact_features": compact["n_features"].astype(int),
            "compact": compact["b632plus"],
            "rhsac": paper["b632plus"],
            "pelora": peer_errors.get("Pelora", float("nan")),
            "wilma": peer_errors.get("Wilma", float("nan")),
            "all_features": peer_errors.loc[X.shape[1], "SVM on all features"],
        },
        index=ks,
    )
    table["to_pelora"] = table["compact"] / table["pelora"]
    table["to_all_features"] = table["compact"] / table["all_features"]
    if name in DEVELOPMENT_TABLES and y.nunique() > 2:
        table["no_pair_weights"] = compute_curve(rhsac.CompactRHSAC(ks[-1], weight_pairs=False))[
            "b632plus"
        ]
    return table.reset_index().round(5)


def compare_with_peers() -> pd.DataFrame:
    peers = pd.read_csv(get_reference_file("peers.csv"))
    return pd.concat([score_table(name, peers) for name in PREPARED_TABLES], ignore_index=True)


if __name__ == "__main__":
    write_csv(compare_with_peers(), TABLE_PATH)

"""The book's running example: eight samples and six miRNAs, small enough to check on paper.

The numbers are made up. They were chosen so that each step of the method occurs once:

====  ======================================================================================
A     higher in tumours, with an overlap; the first seed
B     lower in tumours; joins A with a minus sign
C     weak; is offered to the first cluster and rejected
D     nearly flat; joins on a tie, having added nothing
E     as relevant as A, so the seed is picked on a tie; completes the separation
F     has the same range in both classes, so its relevance is zero
====  ======================================================================================
"""

import pandas as pd


def running_example() -> tuple[pd.DataFrame, pd.Series]:
    """Return the table of samples by miRNAs, and each sample's class.

    Examples
    --------
    >>> X, y = running_example()
    >>> X.shape, y.unique().tolist()
    ((8, 6), ['healthy', 'tumour'])
    """
    samples = [f"s{j}" for j in range(1, 9)]
    values = {
        "A": [1, 2, 5, 6, 4, 7, 8, 9],
        "B": [9, 9, 7, 3, 3, 2, 4, 5],
        "C": [2, 6, 8, 5, 4, 1, 6, 1],
        "D": [7, 6, 8, 9, 7, 8, 9, 9],
        "E": [1, 3, 7, 1, 6, 9, 8, 7],
        "F": [2, 1, 8, 3, 1, 5, 4, 8],
    }
    classes = ["healthy"] * 4 + ["tumour"] * 4
    return pd.DataFrame(values, index=samples), pd.Series(classes, index=samples, name="class")

"""Detection of pairs and replicates from the sample names."""

import re

import pandas as pd

from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.core.table import RawTable
from rhsac.formatting import format_names

# As in _rep2, _L001, _visit2, 12b, and R's .1.
_REPLICATE_SUFFIX = re.compile(
    r"(?<![a-z])(rep|replicate|tech|techrep|run|lane|l00)[-_. ]?\d+$|(?<=[-_. ])r\d$"
    r"|(?<=[-_. ])(v|visit|d|day|wk|week|month|tp)[-_. ]?\d+$|(?<=\d)[-_. ]?[abc]$|\.\d$"
    r"|(?<=[a-z])\.\d+$",
    re.I,
)
_WORD_SUFFIX = r"(?<=\d)[a-z]?[-_. ]\D+$"  # as in P1_serum and P1_cells
_ILLUMINA_SUFFIX = r"_(S\d+)(?:_L00\d)?(?:_R1(?:_001)?)?$"


def extract_pair_ids(names: pd.Series, y: pd.Series) -> pd.Series | None:
    """Return each name without the tokens that its class shares, if that pairs the classes.

    >>> names = pd.Series(["N1", "N2", "T2", "T1"])
    >>> extract_pair_ids(names, names.str[0]).tolist()
    ['1', '2', '2', '1']
    """
    id_by_sample = {}
    for _, class_names in names.fillna("").astype(str).groupby(y):
        token_lists = [re.findall(r"\d+|[^\W\d_]+", name.casefold()) for name in class_names]
        shared_tokens = set.intersection(*map(set, token_lists))
        for sample, tokens in zip(class_names.index, token_lists, strict=True):
            tokens.reverse()  # so that the last occurrence is removed
            for token in shared_tokens:
                tokens.remove(token)
            pair_id = "-".join(token.lstrip("0") or "0" for token in reversed(tokens))
            id_by_sample[sample] = pair_id or f"({sample})"
    ids = pd.Series(id_by_sample, name="patient").reindex(names.index)
    pair_count = (y.groupby(ids).nunique() > 1).sum()
    has_few_repeats = 2 * ids.groupby(y).nunique().sum() > len(y)
    return ids if has_few_repeats and pair_count >= max(2, y.value_counts().min() / 2) else None


def _extract_patients(names: pd.Series, y: pd.Series) -> pd.Series | None:
    """Return each sample's patient, if the names are those of pairs, of replicates or of both."""
    names = names.fillna(names.index.to_series()).astype(str)
    run_numbers = names.str.extract(_ILLUMINA_SUFFIX, expand=False)
    if run_numbers.notna().all() and run_numbers.is_unique:
        names = names.str.replace(_ILLUMINA_SUFFIX, "", regex=True)
    specimens = names.map(lambda name: _REPLICATE_SUFFIX.sub("", name).rstrip("-_. "))
    stems = specimens.str.replace(_WORD_SUFFIX, "", regex=True)
    if pd.concat([stems, y], axis=1).duplicated().sum() > specimens.duplicated().sum():
        specimens = stems  # the last word is not the class
    # One name for a whole class, as in ctrl_rep1 to ctrl_rep6, marks biological replicates.
    if specimens.is_unique or specimens.groupby(y).nunique().min() == 1:
        return extract_pair_ids(names, y)
    is_first = ~pd.concat([specimens, y], axis=1).duplicated()
    if (pair_ids := extract_pair_ids(specimens[is_first], y[is_first])) is not None:
        specimens = pair_ids.reindex(names.index).groupby([specimens, y]).transform("first")
    return specimens.rename("patient")


def infer_patients_from_names(table: RawTable, y: pd.Series) -> tuple[pd.Series, str] | None:
    """Return the patients that the names, titles or ids suggest, and one patient's names."""
    roles = ColumnRole.SAMPLE_NAME | ColumnRole.SAMPLE_TITLE
    fields = [values for heading, values in table.samples.items() if has_role(heading, roles)]
    for names in [y.index.to_series(), *fields]:
        if (patients := _extract_patients(names, y)) is not None:
            example = patients[patients.duplicated(keep=False)].iloc[0]
            return patients, format_names(names[patients == example], 3)
    return None

"""TCGA barcodes: in TCGA-A1-A0SK-01A, TCGA-A1-A0SK is the patient and 01 the sample type."""

import re

import pandas as pd

_BARCODE = re.compile(r"(TCGA[-._]\w\w[-._][^\W_]+)(?:[-._](\d\d)(?:([A-Z])([-._].+)?)?)?", re.I)
_TYPE_BY_CODE = {"02": "recurrence", "04": "recurrence", "06": "metastasis", "07": "metastasis"}
_TYPE_BY_FIRST_DIGIT = {"0": "tumour", "1": "normal"}


def split_barcode(name: str) -> tuple[str, ...]:
    """Return a barcode's patient, sample type, vial and further parts; () for any other name.

    >>> split_barcode("tcga.a1.a0sk.01a.12r"), split_barcode("N1")
    (('TCGA-A1-A0SK', '01', 'A', '12R'), ())
    """
    if (match := _BARCODE.fullmatch(name.upper())) is None:
        return ()
    patient, type_code, vial, suffix = match.groups("")
    parts = [re.sub("[._]", "-", patient), type_code, vial, *re.split("[-._]", suffix)]
    return tuple(filter(None, parts))


def is_patient_barcode(name: str) -> bool:
    """Return whether ``name`` is the barcode of a patient, and not of a sample."""
    return len(split_barcode(name)) == 1


def extract_patients(names: pd.Index) -> pd.Series | None:
    """Return each sample's patient, if all the names are barcodes."""
    patients = [parts[0] for parts in map(split_barcode, names) if parts]
    return pd.Series(patients, names, name="patient") if len(patients) == len(names) else None


def extract_sample_types(names: pd.Index) -> pd.Series | None:
    """Return each sample's type, such as "tumour", if all the names are barcodes that state it."""
    codes = [parts[1] for parts in map(split_barcode, names) if len(parts) > 1]
    types = [
        _TYPE_BY_CODE.get(code) or _TYPE_BY_FIRST_DIGIT.get(code[0], "other") for code in codes
    ]
    return pd.Series(types, names, dtype=object) if types and len(types) == len(names) else None

"""Tables with a row for each well, or for each sample and feature."""

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rhsac import InputError, inspect, load
from tests.data.readers.example_counts import COUNTS, CT, MIRNAS, SAMPLES, assert_counts

WELLS = CT.T.stack().rename_axis(["sample", "target"]).reset_index(name="ct")


def format_wells(pattern, omit="False"):
    return "".join(pattern.format(*row, omit=omit) + "\n" for row in WELLS.itertuples())


RESULTS = "Well\tSample Name\tTarget Name\tTask\tCT\tOmit\tEXPFAIL\tNOAMP\n"
WELL = "{0}\t{1}\t{2}\tUNKNOWN\t{3}\t{omit}"
SETUP = "* Block Type = 384\n\n[Sample Setup]\nWell\tSample Name\tTarget Name\n1\tN01\tx\n\n"
CURVES = "[Amplification Data]\nWell\tCycle\tTarget Name\tRn\n" + "1\t1\tx\t0.5\n" * 3000
EXPORTS = {
    "QuantStudio": f"{SETUP}{CURVES}\n[Results]\n{RESULTS}{format_wells(WELL)}\n"
    "Analysis Type\tSingleplex\n\n[Melt Curve Raw Data]\nWell\tReading\tTemperature\n1\t1\t60\n",
    "SDS": f"SDS 2.4\tAQ Results\t1.0\n\n{RESULTS}{format_wells(WELL)}"
    "Slope\t\tcycles/log decade\n\n"
    f"{RESULTS}9\tN01\t{MIRNAS[1]}\tUNKNOWN\t5\tTrue\n9\tcontrol\t{MIRNAS[1]}\tNTC\t38\tFalse\n"
    f"Summary\nSample\tDetector\tAvg Ct\nN01\t{MIRNAS[1]}\t7\n",
    "CFX": ",Well,Fluor,Target,Content,Sample,Cq\n"
    + format_wells(",A{0},SYBR,{2},Unkn-01,{1},{3}")
    + f",B1,SYBR,{MIRNAS[1]},Std-01,std,20\n,B2,SYBR,{MIRNAS[1]},Unkn,H2O,NaN\n",
    "OpenArray": "Assay.Assay ID,ThroughHole.Ct,ThroughHole.Outlier,SampleInfo.SampleID\n"
    + format_wells("{2},{3},false,{1}")
    + f"{MIRNAS[1]},9,true,N01\n",
    "BioMark": "Chip Run Info,x\nExport Type,Table Results\n\n"
    "Chamber,Sample,Sample,Sample,FAM-MGB,FAM-MGB,Ct,Ct\nID,Name,Type,rConc,Name,Type,Value,Call\n"
    + format_wells("S{0},{1},Unknown,1,{2},Test,{3},Pass")
    + f"S0,N01,Unknown,1,{MIRNAS[1]},Test,9.5,Fail\n",
    "LightCycler 96": "Color\tPosition\tSample Name\tGene Name\tCq\n"
    + format_wells("\t{0}\t{1}\t{2}\t{3}"),
}


@pytest.mark.parametrize("instrument", EXPORTS)
def test_a_qpcr_export_gives_its_ct_values(write, instrument):
    study = load(write(EXPORTS[instrument], "run.txt"), label="names", reference=MIRNAS[0])
    assert study.X.index.tolist() == SAMPLES
    assert_allclose(study.X[MIRNAS[1:]].T, CT.iloc[0] - CT.iloc[1:], atol=1e-6)


def test_a_tidy_table_of_counts_is_pivoted():
    assert_counts(COUNTS.T.stack().rename_axis(["Sample", "miRNA"]).reset_index(name="count"))


def test_a_long_table_under_unknown_headings_is_not_read_as_wide():
    table = WELLS.set_axis(["Tube", "Probe", "Cycles"], axis=1).assign(ROX=1.5, FAM=CT.iat[0, 0])
    with pytest.raises(InputError, match="each feature and each 'Tube'.*Sample, Target and Ct"):
        inspect(table)


def test_only_a_last_line_is_reported_as_cut_off(write):
    with pytest.raises(InputError, match="may be cut off"):
        load(write(RESULTS + format_wells(WELL)[:-10]), label="names")
    short_row_text = COUNTS.to_csv().replace(f",{COUNTS.iat[2, 5]}\n", "\n")
    with pytest.raises(InputError, match="line 4: 6 cells") as error:
        load(write(short_row_text), label="names")
    assert "cut off" not in str(error.value)


def test_an_export_without_results_is_rejected(write):
    with pytest.raises(InputError, match="none with Sample, Target and Ct"):
        inspect(write(SETUP + CURVES, "run.txt"))


@pytest.mark.parametrize("header", [0, None])
def test_a_long_dataframe_gives_the_values_of_its_file(write, header):
    path = write(EXPORTS["CFX"])
    actual = load(pd.read_csv(path, header=header), label="names", reference=MIRNAS[0])
    pd.testing.assert_frame_equal(actual.X, load(path, label="names", reference=MIRNAS[0]).X)

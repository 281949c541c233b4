"""Controls and species, by the features' names."""

import pytest

from rhsac.data.core.feature_names import find_control_features, infer_species

MIRNAS = [f"hsa-miR-{number}" for number in range(20)]
CONTROLS = ["UniSp6", "ERCC_00002", "RNA Spike-In 1", "Inter-plate Calibrator"]
REFERENCES = ["RNU48", "GAPDH", "cel-miR-39"]


def test_reference_rnas_are_controls_only_among_mirnas():
    assert find_control_features([*CONTROLS, *MIRNAS, *REFERENCES]) == CONTROLS + REFERENCES
    assert find_control_features([*CONTROLS, "TP53", *REFERENCES]) == CONTROLS


def test_worm_mirnas_are_no_spike_ins_in_a_study_of_worms():
    assert find_control_features([name.replace("hsa", "cel") for name in MIRNAS]) == []


@pytest.mark.parametrize(("other_count", "expected"), [(19, "Homo sapiens"), (20, None)])
def test_a_species_needs_a_majority(other_count, expected):
    assert infer_species([*MIRNAS, *["mmu-miR-1"] * other_count]) == expected

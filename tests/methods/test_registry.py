import subprocess
import sys

import pytest

import rhsac
from rhsac.methods import registry


@pytest.mark.parametrize("entry", registry.METHODS, ids=lambda entry: entry.name)
def test_every_method_is_found_by_its_name_and_built(entry):
    for spelling in (entry.name, entry.name.upper().replace(" ", "_"), entry.name.replace("-", "")):
        assert registry.get_entry(spelling) == entry
    assert type(entry.make(3)).__name__ == entry.class_name


def test_roles_select_methods_in_the_order_of_tables():
    assert registry.names("ours", "paper") == ("RH-SAC", "Compact RH-SAC")


def test_an_entry_sets_its_size_and_parameters():
    assert repr(registry.get_entry("rh-sac").make(3, 0.95)) == "RHSAC(delta=0.95, n_clusters=3)"
    assert registry.get_entry("Strict RH-SAC").make().accept_ties is False
    assert registry.get_entry("Random features").make().random_state is None


def test_class_names_and_greek_letters_are_accepted():
    assert registry.get_entry("RHSAC").role == "paper"
    assert (
        registry.get_entry("\u00b5HEM")
        == registry.get_entry("\u03bchem")
        == registry.get_entry("MuHEM")
    )
    assert registry.get_entry("PrincipalComponents").name == "PCA"
    assert registry.get_entry("muhem").make(4, 0.2).get_params() == {"n_features": 4, "weight": 0.2}


def test_an_error_lists_the_valid_methods():
    with pytest.raises(rhsac.InputError, match=r"Unknown method 'svm'.*RH-SAC, InfoGain"):
        registry.get_entry("svm")
    with pytest.raises(rhsac.InputError, match=r"PCA cannot be used here.*Compact RH-SAC\.$"):
        registry.get_entry("pca", *registry.SUPERVISED_ROLES)


def test_the_registry_imports_no_numerical_library():
    script = "import sys, rhsac.methods.registry; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0

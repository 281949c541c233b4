import importlib

from devtools.shared_files import get_reference_file
from rhsac.sphinxext.reference import resolve_api_names


def resolve_name(dotted_name):
    """Do what ``from parent import name`` does."""
    parent, _, name = dotted_name.rpartition(".")
    module = importlib.import_module(parent)
    return getattr(module, name) if hasattr(module, name) else importlib.import_module(dotted_name)


def test_every_released_name_can_be_imported():
    names, failures = get_reference_file("public_names.txt").read_text().split(), {}
    for name in names:
        try:
            resolve_name(name)
        except ImportError as error:
            failures[name] = str(error)
    assert names and not failures


def test_the_api_page_shows_released_names_at_their_released_paths():
    api_names = resolve_api_names()
    assert "rhsac.analysis.quality.quality_check" in api_names
    released_names = get_reference_file("public_names.txt").read_text().split()
    released_objects = {name: resolve_name(name) for name in released_names}
    for name, value in api_names.items():
        if any(value is released for released in released_objects.values()):
            assert released_objects.get(name) is value, name

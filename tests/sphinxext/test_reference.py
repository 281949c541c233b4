"""The API page's entries: an example works as it is copied, and a function says what it returns."""

import doctest
import inspect
import re
from functools import cached_property

import pytest

import rhsac
from rhsac.cli import build_parser
from rhsac.sphinxext import reference


def iterate_entries():
    """Yield the public names, and the methods that rhsac defines on their classes."""
    for name, value in reference.resolve_api_names().items():
        if callable(value):
            yield name, value
        for key, member in inspect.getmembers(value) if inspect.isclass(value) else ():
            if isinstance(member, cached_property):  # an attribute, though isroutine accepts it
                continue
            module = getattr(member, "__module__", "") or ""
            if key[0] != "_" and inspect.isroutine(member) and module.startswith("rhsac."):
                yield f"{module}.{member.__qualname__}", member


ENTRIES = dict(iterate_entries())
EXAMPLES = [name for name, value in ENTRIES.items() if ">>>" in (value.__doc__ or "")]
FUNCTIONS = [name for name, value in ENTRIES.items() if not inspect.isclass(value)]


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs_in_an_empty_namespace(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(ENTRIES[name].__doc__, {}, name, None, 0)
    output = []
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example, out=output.append)
    assert outcome.attempted and not outcome.failed, "".join(output)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_says_what_it_returns(name):
    function = ENTRIES[name]
    returns_none = inspect.signature(function).return_annotation in (None, "None")
    assert returns_none or re.search(r"^Returns\n-+\n\S", inspect.getdoc(function) or "", re.M)


def test_the_reference_covers_every_public_name_and_command():
    api, commands = reference.render_api(), reference.render_commands()
    for name in rhsac.__all__:
        assert f":: rhsac.{name}\n" in api
    for name in build_parser()[1]:
        assert f"usage: rhsac {name} " in commands

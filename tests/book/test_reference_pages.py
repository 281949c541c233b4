"""The index of equations names existing code, and each chapter has what a course needs."""

import ast
import pkgutil
import re
from pathlib import Path

import jupytext
import pytest

import rhsac

ROOT = Path(__file__).parents[2]
INDEX = (ROOT / "book" / "reference" / "equations.md").read_text()
CHAPTERS = sorted((ROOT / "notebooks" / "theory").glob("*.py"))
EQUATIONS = [str(number) for number in range(1, 16)]


def test_index_has_each_equation_once():
    assert re.findall(r"^\| (\d+) \|", INDEX, re.MULTILINE) == EQUATIONS


@pytest.mark.parametrize("section", INDEX.split("\n## ")[1:], ids=lambda text: text.split("\n")[0])
def test_index_names_functions_and_tests_that_exist(section):
    files = re.findall(r"`(tests/\S+\.py)`", section)
    module = ast.parse("\n".join((ROOT / file).read_text() for file in files))
    defined = {node.name for node in module.body if isinstance(node, ast.FunctionDef)}
    rows = [line.split("|") for line in section.splitlines() if line.startswith("|")][2:]
    assert rows
    for *_, code, _ in rows:
        functions, tests = re.findall(r"`rhsac\.(\w+)`", code), re.findall(r"`(test_\w+)`", code)
        assert functions and all(callable(getattr(rhsac, name)) for name in functions)
        assert tests and set(tests) <= defined


def test_chapters_display_each_equation_once():
    text = "".join(path.read_text() for path in CHAPTERS)
    assert sorted(re.findall(r"\\tag\{(\d+)\}", text), key=int) == EQUATIONS


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_chapter_has_three_exercises_with_solutions_and_a_self_check(path):
    cells = jupytext.read(path).cells
    text = "\n".join(cell.source for cell in cells)
    exercises = re.findall(r"\{exercise\}.*\n:label: (\S+)", text)
    assert len(exercises) >= 3
    assert re.findall(r"\{solution(?:-start)?\} (\S+)", text) == exercises
    assert any("check(answer, exercise=" in cell.source for cell in cells)


def test_every_dotted_name_in_the_prose_resolves():
    pages = [*CHAPTERS, *(ROOT / "book").rglob("*.md"), *(ROOT / "book").rglob("*.py")]
    text = "\n".join(path.read_text() for path in pages)
    names = set(re.findall(r"`~?(rhsac(?:\.\w+)+)[`(]", text))
    assert "rhsac.pathways.names.resolve_names" in names
    for name in sorted(names):
        pkgutil.resolve_name(name)

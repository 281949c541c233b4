"""What the site adds to a chapter for a reader with no kernel: answer forms, and the example."""

import html
import json
import re

import numpy as np
from docutils import nodes
from nbformat import NotebookNode, v4
from sphinx.application import Sphinx

from rhsac import exercises
from rhsac.display import render_table_html
from rhsac.errors import InputError
from rhsac.toy import running_example

#: The end of the cell in which a student answers.
ANSWER_PATTERN = re.compile(
    r"^answer = \.\.\.(?: +# (?P<prompt>.+))?\n"
    r'check\(answer, exercise="(?P<label>[^"]+)"\)\s*\Z',
    re.MULTILINE,
)
_SOLUTION_ASSERTION = """\
from rhsac import exercises as _exercises
assert _exercises.load_answer_keys()[{label!r}].grade_answer(solution) == _exercises.CORRECT, (
    f"The solution to {label} is {{solution!r}}, which its key rejects."
)
del solution"""


def add_answer_forms(notebook: NotebookNode) -> NotebookNode:
    """Replace each answer cell by an HTML form, and assert that each solution matches its key."""
    cells, label = [], ""
    for cell in notebook.cells:
        if cell.cell_type == "code" and (match := ANSWER_PATTERN.search(cell.source)):
            label = match["label"]
            if setup_code := cell.source[: match.start()].strip():
                cells.append(v4.new_code_cell(setup_code, metadata=cell.metadata))
            if form := _render_answer_form(label, match["prompt"] or ""):
                cells.append(v4.new_markdown_cell(form))
            continue
        cells.append(cell)
        if label and "{solution-end}" in cell.source:
            assertion = _SOLUTION_ASSERTION.format(label=label)
            cells.append(v4.new_code_cell(assertion, metadata={"tags": ["remove-cell"]}))
            label = ""
    if label:
        raise InputError(f"The exercise {label} has no solution-end, so its key cannot be tested.")
    text = "".join(cell.source for cell in cells)
    if "running_example()" in text and "{exercise" in text:
        cells.append(v4.new_markdown_cell(_render_example()))
    return v4.new_notebook(cells=cells, metadata=notebook.metadata)


def _render_answer_form(label: str, prompt: str) -> str:
    if label not in exercises.load_answer_keys():
        raise InputError(f"The exercise {label} has no key in rhsac/answers.")
    key = exercises.load_answer_keys()[label]
    if key.rule:
        return ""
    if key.is_numeric:
        accepted = {"limits": np.stack(key.compute_limits(), axis=-1).reshape(-1, 2).tolist()}
    else:
        accepted = {"names": np.char.lower(np.ravel(key.answer)).tolist()}
    shape = key.describe_shape()
    replies = {
        "right": exercises.CORRECT,
        "wrong": f"{exercises.WRONG} {key.hint}",
        "misshapen": f"{exercises.WRONG} The answer is {shape}.",
        "blank": exercises.UNANSWERED,
    }
    return (
        f'<form class="rhsac-answer" data-key="{html.escape(json.dumps(accepted | replies))}">'
        f'<label for="answer-{label}">Your answer: {html.escape(prompt or shape)}</label>'
        f'<input id="answer-{label}" autocomplete="off" autocapitalize="off" spellcheck="false">'
        "<button>Check</button><output></output></form>"
    )


def _render_example() -> str:
    X, y = running_example()
    table = " ".join(render_table_html(X.join(y)).split())
    return f'<details class="rhsac-example"><summary>Running example</summary>{table}</details>'


def unlink_solution_titles(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Make each solution's title plain text: all of it is the button that expands the solution."""
    for title in doctree.findall(nodes.title):
        if "solution" in title.parent["classes"]:
            for link in list(title.findall(nodes.reference)):
                link.parent.replace(link, link.children)

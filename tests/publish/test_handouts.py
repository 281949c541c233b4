import posixpath
import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from rhsac.cli import main
from rhsac.errors import InputError
from rhsac.links import BUILD_VARIABLE, resolve_links
from rhsac.publish import repository, sources
from rhsac.publish.handouts import Handouts
from rhsac.publish.myst import Converter

CHAPTER = r"""
    # %% [markdown]
    # # Ranges
    #
    # As {cite:t}`paul2015` say in {doc}`/book/index`, see {prf:ref}`closed` and {ref}`why`.
    #
    # ```{prf:proposition} Closed ranges
    # :label: closed
    #
    # Each {term}`range <class range>` is closed:
    #
    # $$
    # a \le x \tag{3}
    # $$
    # ```
    #
    # ````{exercise} Count
    # :label: count
    #
    # Use {func}`~rhsac.dependency`.
    # ```python
    # text = "{doc}`kept`"
    # ```
    # ````

    # %%
    answer = ...

    # %% [markdown]
    # Before.
    #
    # ```{solution-start} count
    # :class: dropdown
    # ```
    #
    # SECRET prose.

    # %%
    answer = "SECRET"

    # %% [markdown]
    # ```{solution-end}
    # ```
    #
    # After.
    #
    # :::{solution} paper
    # SECRET on paper.
    # :::

    # %% tags=["remove-input"]
    print(answer)
"""


@pytest.fixture
def book(root, write_notebook):
    (root / "_toc.yml").write_text(
        "root: book/index\nparts: [{chapters: [{file: notebooks/theory/ranges}]}]"
    )
    (root / "book" / "index.md").write_text("# The start\n\n(why)=\n## Why it matters\n")
    write_notebook(root / "notebooks/theory/ranges.py", CHAPTER)
    return root


def test_myst_becomes_ordinary_markdown(book):
    cells = Handouts(book, standalone=True).convert_page("notebooks/theory/ranges").cells
    assert "\n\n".join(cell.source for cell in cells[:3]).split("\n") == [
        "# Ranges",
        "",
        "As Paul and Vera (2015) say in *The start*, see [Proposition: Closed ranges](#closed) "
        "and *Why it matters*.",
        "",
        '<a id="closed"></a>',
        "",
        "> **Proposition: Closed ranges**",
        ">",
        "> Each range is closed:",
        ">",
        r"> $$ a \le x \tag{3} $$",
        "",
        '<a id="count"></a>',
        "",
        "### Exercise: Count",
        "",
        "Use `dependency`.",
        "```python",
        'text = "{doc}`kept`"',
        "```",
    ]
    assert sum("SECRET" in cell.source for cell in cells) == 3
    assert cells[-2].metadata["jupyter"] == {"source_hidden": True}
    assert "Sushmita Paul and Julio Vera" in cells[-1].source


def test_the_student_version_loses_the_solutions_and_nothing_else(book):
    cells = (
        Handouts(book, standalone=True).convert_page("notebooks/theory/ranges", student=True).cells
    )
    cell_sources = [cell.source for cell in cells[3:-1]]
    assert cell_sources == ["answer = ...", "Before.", "After.", "print(answer)"]


def test_a_directive_in_a_list_item_stays_in_it():
    text = Converter(lambda *role: "").convert_text(
        "1. One\n\n   ```{note}\n   Mind.\n   ```\n2. Two"
    )
    assert text == "1. One\n\n   > **Note**\n   >\n   > Mind.\n\n2. Two"


def test_a_repository_adds_links_and_an_installation(book, workspace, monkeypatch):
    monkeypatch.setenv("RHSAC_REPOSITORY", "https://github.com/Owner/name.git")
    Handouts(book, standalone=True).write_notebooks(workspace / "out")
    notebook = nbformat.read(workspace / "out/theory/ranges.ipynb", 4)
    nbformat.validate(notebook)
    assert "[The start](https://owner.github.io/name/book/index.html)" in notebook.cells[0].source
    assert notebook.cells[1].source == repository.find_repository(book).install_cell
    assert "git clone https://github.com/Owner/name " in (workspace / "out/Dockerfile").read_text()


def test_a_url_that_is_not_a_repository_is_refused(book, monkeypatch):
    monkeypatch.setenv("RHSAC_REPOSITORY", "owner/name")
    with pytest.raises(InputError, match="OWNER/NAME"):
        repository.find_repository(book)


def test_an_edited_notebook_is_replaced_only_with_force(book, workspace, capsys):
    path = workspace / "out/theory/ranges.ipynb"
    assert main(["notebooks", "out", "--student"]) == 0
    assert main(["notebooks", "out", "--student"]) == 0
    path.write_text("my answers")
    assert main(["notebooks", "out", "--student"]) == 1
    assert "--force" in capsys.readouterr().err
    assert path.read_text() == "my answers"
    assert main(["notebooks", "out", "--student", "--force"]) == 0
    assert "SECRET" not in path.read_text()


@pytest.mark.parametrize("is_released_manifest", [False, True])
@pytest.mark.parametrize("force", [False, True])
def test_a_notebook_of_a_removed_page_is_never_deleted(
    book, workspace, is_released_manifest, force
):
    Handouts(book).write_notebooks(workspace)
    if is_released_manifest:
        (workspace / ".links.json").write_text(
            '{"/notebooks/theory/ranges": "theory/ranges.ipynb"}'
        )
        assert resolve_links("[a](/notebooks/theory/ranges.py)") == "[a](theory/ranges.ipynb)"
    (workspace / "theory/ranges.ipynb").write_text("my answers")
    with pytest.raises(InputError, match="already exists and differs"):
        Handouts(book).write_notebooks(workspace)
    (book / "_toc.yml").write_text("root: book/index\nparts: []")
    for name in ("index.ipynb", "start.ipynb"):  # They linked to the removed page.
        (workspace / name).unlink()
    Handouts(book).write_notebooks(workspace, force=force)
    assert (workspace / "theory/ranges.ipynb").read_text() == "my answers"


def test_no_myst_is_left_in_the_real_chapters():
    handouts = Handouts(sources.ROOT)
    myst = re.compile(r"\{[a-z:]+\}`|(```|:::)\{|^:[a-z-]+:|^\(\S+\)=", re.MULTILINE)
    for page in handouts.cells:
        for cell in handouts.convert_page(page).cells:
            assert cell.cell_type == "code" or not myst.search(cell.source), (page, cell.source)


def test_computed_prose_links_to_the_notebooks_beside_it(book, workspace, monkeypatch):
    prose = "[Why](#why), [start](/book/index.md), [lost](#lost), [web](https://a.org/#b)"
    assert resolve_links(prose) == "Why, start, lost, [web](https://a.org/#b)"
    Handouts(book).write_notebooks(workspace / "out")
    monkeypatch.chdir(workspace / "out" / "theory")
    assert resolve_links(prose).startswith(
        "[Why](../start.ipynb#cell-id=why), [start](../start.ipynb), lost, [web]("
    )
    monkeypatch.setenv(BUILD_VARIABLE, "1")
    assert resolve_links(prose) == prose


@pytest.mark.parametrize("standalone", [False, True])
@pytest.mark.parametrize("student", [False, True])
def test_every_link_in_every_notebook_resolves(workspace, student, standalone):
    pages, anchors, parser = {}, {}, MarkdownIt().enable("table")
    for path in Handouts(sources.ROOT, standalone).write_notebooks(workspace, student):
        cells = nbformat.read(path, 4).cells
        text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        name = path.relative_to(workspace).as_posix()
        pages[name] = BeautifulSoup(parser.render(text), "html.parser")
        anchors[name] = {"", *(f"cell-id={cell.id}" for cell in cells)}
        anchors[name] |= {anchor["id"] for anchor in pages[name].select("a[id]")}
    for name, page in pages.items():
        for link in page.select("a[href]:not([href^=http])"):
            file, _, anchor = link["href"].partition("#")
            assert not (standalone and file) or name == "index.ipynb"
            target = posixpath.normpath(posixpath.join(name, "..", file)) if file else name
            assert anchor in anchors[target], (name, link)
    listed = {link["href"] for link in pages["index.ipynb"].select("a")}
    assert listed == set(pages) - {"index.ipynb"}


def test_every_page_is_in_the_contents():
    directories = (sources.ROOT / "book", sources.ROOT / "notebooks")
    paths = {
        path
        for directory in directories
        for path in directory.rglob("*")
        if path.suffix in (".py", ".md") and ".ipynb_checkpoints" not in path.parts
    }
    assert paths == set(sources.find_pages(sources.ROOT).values())

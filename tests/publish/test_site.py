import json

import pytest

from rhsac.cli import main

CONTENTS = """\
format: jb-book
root: book/index
parts:
  - chapters:
      - file: notebooks/theory/sums
      - file: notebooks/experiments/costly
"""
CHAPTER = """
    # %% [markdown]
    # # Sums
    #
    # Back to {doc}`/book/index`.
    #
    # ```{exercise} Add
    # :label: add
    # Add them.
    # ```
    #
    # ```{solution} add
    # Three.
    # ```

    # %%
    print("computed", 6 * 7)
"""


@pytest.fixture
def book(root, write_notebook):
    (root / "_toc.yml").write_text(CONTENTS)
    (root / "book" / "index.md").write_text("# Start\n\n<!-- generated: page times -->\n")
    write_notebook(root / "notebooks/theory/sums.py", CHAPTER)
    write_notebook(
        root / "notebooks/experiments/costly.py", "# %% [markdown]\n# # Costly\n\n# %%\n1 / 0\n"
    )
    return root


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_a_site_is_built_replaced_and_survives_a_failed_build(book, workspace, capsys, monkeypatch):
    site, sources = workspace / "_build" / "html", read_files(book)
    assert main(["book", "--no-run"]) == 0
    assert capsys.readouterr().out.endswith(f"Open {(site / 'book/index.html').as_uri()}\n")
    page = (site / "notebooks/theory/sums.html").read_text()
    assert "computed 42" in page
    assert "../../downloads/student/theory/sums.ipynb" in page
    assert (site / "downloads/student/theory/sums.ipynb").is_file()
    assert "mybinder" not in page
    assert "Seconds" in (site / "book/index.html").read_text()
    assert read_files(book) == sources

    manifest = site / ".rhsac-site"  # The released format was one path on each line.
    manifest.write_text("\n".join(json.loads(manifest.read_text())["files"]))
    (site / "CNAME").write_text("mine")
    (site / ".git" / "refs").mkdir(parents=True)
    monkeypatch.setenv("RHSAC_REPOSITORY", "https://github.com/owner/name")
    assert main(["book", "--pages", "sums"]) == 0
    page = (site / "notebooks/theory/sums.html").read_text()
    assert "/v2/gh/owner/name/notebooks?urlpath=lab%2Ftree%2Ftheory%2Fsums.ipynb" in page
    assert not (site / "notebooks/experiments/costly.html").exists()
    assert (site / "CNAME").read_text() == "mine"
    assert (site / ".git" / "refs").is_dir()

    before = read_files(site)
    (book / "book" / "index.md").write_text("# Start\n\n{doc}`nowhere`\n")
    assert main(["book", "--no-run"]) == 1
    assert "nowhere" in capsys.readouterr().err
    assert read_files(site) == before


def test_a_failing_page_is_named(book, workspace, write_notebook, capsys):
    write_notebook(book / "notebooks/theory/sums.py", CHAPTER + "    assert 1 == 2, 'untrue'\n")
    assert main(["book", "--no-run"]) == 1
    error = capsys.readouterr().err
    assert "notebooks/theory/sums failed" in error
    assert "AssertionError: untrue" in error
    assert not (workspace / "_build" / "html").exists()


@pytest.mark.parametrize(
    ("label", "code", "message"),
    [
        ("rough-b", "solution = 3 / 8", "rough-b is 0.375, which its key rejects"),
        ("unheard-of", "solution = 1", "unheard-of has no key"),
    ],
)
def test_a_solution_must_match_its_key(book, write_notebook, capsys, label, code, message):
    exercise = f"""
    # %%
    answer = ...
    check(answer, exercise="{label}")

    # %%
    {code}

    # %% [markdown]
    # ```{{solution-end}}
    # ```
    """
    write_notebook(book / "notebooks/theory/sums.py", CHAPTER + exercise)
    assert main(["book", "--no-run"]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "mine"], "holds files that rhsac did not write"),
        (["--out", "mine/thesis.txt"], "is a file"),
        (["--out", "mine/thesis.txt/site"], "is a file"),
        (["--out", "."], "holds files that rhsac did not write"),
        (["--pages", "products"], "notebooks/theory/sums"),
    ],
)
def test_bad_options_are_refused_before_the_build(book, workspace, capsys, arguments, message):
    (workspace / "mine").mkdir()
    (workspace / "mine" / "thesis.txt").write_text("a thesis")
    before = read_files(workspace)
    assert main(["book", *arguments]) == 1
    assert message in capsys.readouterr().err
    assert read_files(workspace) == before

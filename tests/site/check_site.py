"""Open every page of the built book in Chromium."""

import re
import shutil
from urllib.parse import urlsplit

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from rhsac.data.catalog.recipes import RECIPES
from rhsac.display import render_figure_html, render_table_html
from rhsac.exercises import UNANSWERED
from rhsac.plots.style import WIDTH
from tests.site.inspection import SITE, find_page_errors, list_site_files, serve_directory


@pytest.fixture(scope="module")
def base_url():
    with serve_directory(SITE) as url:
        yield url


@pytest.fixture
def page(phone):
    with phone.new_page() as tab:
        yield tab


@pytest.mark.parametrize("name", list_site_files("**/*.html"))
def test_a_page_has_no_errors(page, base_url, name):
    assert not (errors := find_page_errors(page, SITE, base_url, name)), "\n".join(errors)


def test_each_kind_of_error_is_detected(page, base_url, tmp_path):
    shutil.copytree(SITE / "_static" / "mathjax", tmp_path / "mathjax")
    (tmp_path / "bad.html").write_text(
        rf"""<script src="mathjax/tex-chtml.js"></script><script>undefinedName()</script>
        <main><article>\(\frac{{1}}\) \(\nonsense\) <span class="math">x</span> **bold**
        <img src="{base_url}index.html"> <a href="gone.html">a</a> <a href="#gone">b</a>
        <div class="cell_output"><div class="output stderr">{UNANSWERED}</div></div>
        <p style="width: 900px">wide</p></article></main>"""
    )
    with serve_directory(tmp_path) as temporary_url:
        errors = find_page_errors(page, tmp_path, temporary_url, "bad.html")
    assert r"TeX error: \nonsense" in errors
    assert r"TeX error: Missing argument for \frac" in errors
    assert {error.partition(":")[0] for error in errors} == {
        "TeX error",
        "TeX not typeset",
        "raw markup",
        "console error",
        "outside request",
        "broken image",
        "no alt text",
        "broken link",
        "broken anchor",
        "warning in the output",
        "sideways scroll",
        "figure cannot be opened",
        "an exercise is left unanswered",
    }


def create_broken_layouts():
    """Return broken layouts, by the error that each must produce."""
    figure = render_figure_html(plt.subplots(figsize=(WIDTH, 3))[1], "Caption", "Alt text")
    equation = r'<div class="math">\[' + "a + " * 12 + r"b \tag{12}\]</div>"
    numbers = render_table_html(
        pd.DataFrame(0.5, ["RH-SAC"], ["Quite_a_long_column"] * 4 + ["B.632+"])
    )
    prose = [
        [
            "cervical_tumours",
            "inconclusive_so_far",
            "Clearly above the lowest comparator: none. " * 4,
        ]
    ]
    evidence = render_table_html(pd.DataFrame(prose, columns=["Study", "Verdict", "Evidence"]))
    return {
        "clipped": equation,
        "squeezed text": evidence,
        "row names scroll away": numbers,
        "B.632+ is hidden": numbers,
        "tiny labels": re.sub(r"min-width:\d+px", "", figure),
        "figure cannot be opened": figure,
    }


def test_broken_layouts_on_a_phone_are_detected(page, tmp_path):
    for name in ("mathjax", "styles"):
        shutil.copytree(SITE / "_static" / name, tmp_path / name)
    theme = """<meta charset="utf-8"><link rel="icon" href="data:,">
        <link rel="stylesheet" href="styles/pydata-sphinx-theme.css">
        <style>* { font-family: sans-serif !important }</style>
        <script src="mathjax/tex-chtml.js"></script>"""
    with serve_directory(tmp_path) as temporary_url:
        for number, (error, body) in enumerate(create_broken_layouts().items()):
            (tmp_path / f"{number}.html").write_text(f"{theme}<main><article>{body}")
            errors = find_page_errors(page, tmp_path, temporary_url, f"{number}.html")
            for width in (360, 390):
                assert any(
                    text.startswith(error) and f"at {width} px" in text for text in errors
                ), error


def test_a_figure_opens_and_closes(page, base_url):
    page.goto(base_url + "notebooks/theory/03_partition_matrix.html")
    image = page.locator(".rhsac-figure img").first
    image.click()
    large = page.locator("dialog[open] img")
    assert large.bounding_box()["width"] > 1.5 * image.bounding_box()["width"]
    page.get_by_role("button", name="Close").click()
    expect(large).to_have_count(0)
    image.locator("..").press("Enter")
    expect(large).to_be_visible()
    page.keyboard.press("Escape")
    expect(large).to_have_count(0)


@pytest.mark.parametrize("name", ["Figure 1", "Table 1", "Table 2", "Figure 2"])
def test_search_finds_the_papers_figures_and_tables(page, base_url, name):
    page.goto(base_url + "search.html?q=" + name.replace(" ", "+"))
    anchor = name.lower().replace(" ", "-")
    expect(page.locator(f"ul.search a[href$='cervical.html#{anchor}']")).to_be_visible()
    first = urlsplit(page.locator("ul.search a").first.get_attribute("href")).path
    headings = BeautifulSoup((SITE / first).read_bytes(), "html.parser").select("article h2")
    assert any(heading.text.startswith(name) for heading in headings)


def test_each_caveat_and_each_reason_appears_once():
    texts = {
        name: " ".join(BeautifulSoup((SITE / name).read_bytes(), "html.parser").text.split())
        for name in list_site_files("**/*.html")
    }
    for study, recipe in RECIPES.items():
        if recipe.caveat:
            # Sphinx typesets apostrophes.
            sentence = recipe.caveat.split(". ")[-1].replace("'", "\u2019")
            counts = {
                name: text.count(sentence) for name, text in texts.items() if sentence in text
            }
            assert counts == {f"book/studies/{study}.html": 1}
    listing = [name for name, text in texts.items() if ": not run. " in text]
    assert set(listing) <= {"book/studies/overview.html"}


def test_the_chapters_are_numbered_as_their_files_are():
    soup = BeautifulSoup((SITE / "book" / "index.html").read_bytes(), "html.parser")
    links = soup.select(".bd-docs-nav a[href*='theory/'], .bd-docs-nav a[href^='results/']")
    assert [link.text.split()[0] for link in links] == [f"{n + 1}." for n in range(len(links))]
    for link in links:
        if number := re.search(r"theory/0?(\d+)_", link["href"]):
            assert link.text.split()[0] == f"{number[1]}."


def test_search_finds_the_confusion_vector(page, base_url):
    page.goto(base_url + "search.html?q=confusion+vector")
    expect(page.locator("ul.search a[href*='04_confusion_vector']").first).to_be_visible()


def test_the_contents_open_on_a_phone(page, base_url):
    page.goto(base_url + "book/index.html")
    page.locator(".primary-toggle:visible").click()
    expect(page.locator(".bd-docs-nav a[href*='01_mirnas']")).to_be_in_viewport()


def test_every_slider_moves(page, base_url):
    marker = b'rhsac-slider"'
    names = [name for name in list_site_files("**/*.html") if marker in (SITE / name).read_bytes()]
    assert names
    for name in names:
        page.goto(base_url + name)
        for slider in page.locator(".rhsac-slider").all():
            pictures = []
            for key in ("Home", "End"):
                slider.locator("input[type=range]").press(key)
                pictures.append(slider.locator("img:visible").get_attribute("src"))
            assert pictures[0] != pictures[1]

"""Use the built book's live figures, answer forms, solutions, search and API links in Chromium."""

import re
from fractions import Fraction

import numpy as np
import pytest
from playwright.sync_api import expect

import rhsac
from rhsac.exercises import CORRECT, UNANSWERED, WRONG, load_answer_keys
from rhsac.toy import running_example
from tests.near_misses import generate_near_misses
from tests.site.inspection import PHONE_VIEWPORT, SITE, list_site_files, serve_directory

SIMILARITY = "notebooks/theory/07_similarity.html"


def find_pages_containing(marker):
    return [name for name in list_site_files("**/*.html") if marker in (SITE / name).read_text()]


@pytest.fixture(scope="module")
def phone(browser):
    with serve_directory(SITE) as base_url:
        yield browser.new_context(base_url=base_url, viewport=PHONE_VIEWPORT, has_touch=True)


@pytest.fixture
def page(phone):
    errors = []
    with phone.new_page() as tab:
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert not errors


def assert_agrees_with_the_library(figure):
    y = running_example()[1]
    panels = figure.evaluate("""figure => {
      const texts = (node, kind) => [...node.querySelectorAll(kind)].map((n) => n.textContent);
      return [...figure.shadowRoot.querySelectorAll("section")].map((part) => ({
        x: texts(part, "[role=slider]").map(Number), flags: texts(part, ".is0, .is1").map(Number),
        numbers: texts(part, "b"), intervals: texts(part, ".intervals span") }));
    }""")
    first, pair, second = panels
    for panel in (first, second):
        x = np.array(panel["x"])
        H = rhsac.partition_matrix(x, y)
        v = rhsac.confusion_vector(H)
        assert panel["flags"] == [*H.ravel(), *v]
        assert list(map(Fraction, panel["numbers"])) == [v.sum(), rhsac.relevance(x, y)]
        assert panel["intervals"] == [
            f"{c} [{min(x[y == c])}, {max(x[y == c])}]" for c in y.unique()
        ]
    a, b = first["x"], second["x"]
    both = np.column_stack([a, b])
    assert pair["flags"] == list(rhsac.confusion_vector(rhsac.partition_matrix(both, y)))
    gains = [rhsac.significance(a, b, y), rhsac.significance(b, a, y)]
    *exact, psi = pair["numbers"]
    assert list(map(Fraction, exact)) == [rhsac.dependency(both, y), *gains, np.mean(gains)]
    assert psi == f"{rhsac.similarity(a, b, y):.3f}"
    return a, b, psi


def test_the_live_figure_agrees_with_the_library_under_the_keys(page):
    page.goto(SIMILARITY)
    figure, X, random = page.locator("rhsac-live"), running_example()[0], np.random.RandomState(0)
    assert assert_agrees_with_the_library(figure)[:2] == (list(X["A"]), list(X["B"]))
    seen = set()
    for step in range(100):
        if step % 10 == 9:
            figure.locator("select").nth(random.randint(2)).select_option(random.choice(X.columns))
        key = random.choice(["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End"])
        figure.get_by_role("slider").nth(random.randint(16)).press(key)
        seen.add(assert_agrees_with_the_library(figure)[2])
    assert len(seen) > 4
    figure.get_by_role("button", name="Reset").click()
    figure.locator("select").first.select_option("A")
    assert assert_agrees_with_the_library(figure)[0] == list(X["A"])


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_a_sample_can_be_dragged(page, device):
    page.goto(SIMILARITY)
    page.evaluate("MathJax.startup.promise")
    figure = page.locator("rhsac-live")
    sample = figure.get_by_role("slider", name="s5").first
    sample.evaluate("node => node.scrollIntoView({block: 'center', behavior: 'instant'})")
    box, unit = sample.bounding_box(), sample.locator("..").bounding_box()["height"] / 10
    x, y, scrolled = box["x"] + 13, box["y"] + 13, page.evaluate("scrollY")
    if device == "mouse":
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 50, y - 3 * unit, steps=3)
        page.mouse.up()
    else:
        session = page.context.new_cdp_session(page)
        for kind, offsets in [("Start", [0]), ("Move", [1]), ("Move", [3]), ("End", [])]:
            points = [{"x": x, "y": y - offset * unit} for offset in offsets]
            session.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
            )
    expect(sample).to_have_attribute("aria-valuenow", "7")
    assert assert_agrees_with_the_library(figure)[0] == [1, 2, 5, 6, 7, 7, 8, 9]
    assert page.evaluate("scrollY") == scrolled
    assert figure.evaluate("node => node.scrollWidth <= node.clientWidth")


def submit_answers(form, answers):
    return form.evaluate(
        """(form, answers) => answers.map((answer) => {
          form.querySelector("input").value = answer;
          form.requestSubmit();
          return form.querySelector("output").value;
        })""",
        list(map(str, answers)),
    )


def test_every_numeric_exercise_has_a_form_that_grades_as_the_library_does(page):
    assert not find_pages_containing(
        '<span class="n">answer</span> <span class="o">=</span> <span class="o">...'
    )
    labels = set()
    for name in find_pages_containing('class="rhsac-answer"'):
        page.goto(name)
        for form in page.locator(".rhsac-answer").all():
            labels.add(label := form.locator("input").get_attribute("id").removeprefix("answer-"))
            key = load_answer_keys()[label]
            answers = [key.answer, *generate_near_misses(key)]
            assert submit_answers(form, answers) == list(map(key.grade_answer, answers)), label
    assert labels == {label for label, key in load_answer_keys().items() if not key.rule}


def test_a_form_parses_numbers_as_people_type_them(page):
    page.goto("notebooks/theory/02_rough_sets.html")
    form = page.locator(".rhsac-answer").first
    assert set(submit_answers(form, ["5/8", " 5 / 8", ".625", "0,625", "62.5 %", "0.63"])) == {
        CORRECT
    }
    assert submit_answers(form, [" "]) == [UNANSWERED]
    assert all(
        reply.startswith(WRONG) for reply in submit_answers(form, ["5/", "5/8/1", "<b>", "5, 8"])
    )
    form.get_by_role("textbox").fill("3/8")
    form.get_by_role("button").click()
    expect(form.locator("output")).to_contain_text(load_answer_keys()["rough-b"].hint)


def test_a_solutions_title_expands_that_solution_alone(page):
    page.goto(SIMILARITY)
    page.evaluate("MathJax.startup.promise")
    assert not page.locator(".solution > .admonition-title a").count()
    for number in (1, 0):
        solution = page.locator(".solution").nth(number)
        solution.locator(".admonition-title").first.click(position={"x": 170, "y": 15})
        expect(solution).not_to_have_class(re.compile("toggle-hidden"))
        expect(page.locator(".solution:not(.toggle-hidden)")).to_have_count(2 - number)


@pytest.mark.parametrize("query", ["B.632+", "b.632", ".632+"])
def test_search_finds_b632plus_and_not_every_b(page, query):
    page.goto("search.html")
    page.locator("main input[name=q]").fill(query)
    page.keyboard.press("Enter")
    expect(page.locator(".search-summary")).to_contain_text("finished")
    expect(page.locator("ul.search li:nth-child(-n+3) a[href*=_bootstrap]").first).to_be_visible()
    assert not page.locator("ul.search a[href*='03_partition_matrix']").count()


@pytest.mark.parametrize(
    ("name", "function"),
    [("book/reference/equations.html", "rhsac.similarity"), (SIMILARITY, "rhsac.significance")],
)
def test_a_functions_name_leads_to_the_api(page, name, function):
    page.goto(name)
    page.get_by_role("link", name=function).first.click()
    expect(page.locator(f"[id='{function}']")).to_be_in_viewport()


@pytest.mark.parametrize("name", list_site_files("notebooks/theory/*.html")[:12])
def test_the_running_example_opens_beside_the_exercises(page, name):
    page.goto(name + "#exercises")
    page.locator(".rhsac-example summary").click()
    expect(page.locator(".rhsac-example table")).to_be_in_viewport(ratio=1)

"""Work through the notebooks as a student would, in a real JupyterLab on this computer."""

import os
import re
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from rhsac.exercises import CORRECT, UNANSWERED, WRONG
from rhsac.publish import results, sources
from rhsac.publish.handouts import INDEX_FILE_NAME, Handouts

TIMEOUT_MILLISECONDS = 180_000  # The first fit may have to compile


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def lab(home):
    """The page that `make lab` opens."""
    Handouts(sources.ROOT).write_notebooks(home / "lab")
    directory_variables = [
        "JUPYTER_RUNTIME_DIR",
        "JUPYTER_CONFIG_DIR",
        "JUPYTER_DATA_DIR",
        "IPYTHONDIR",
    ]
    environment = os.environ | {name: str(home / name) for name in directory_variables}
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        f"lab/{INDEX_FILE_NAME}",
        "--no-browser",
        "--allow-root",
    ]
    command += ["--ip=127.0.0.1", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment["RHSAC_RESULTS"] = str(home / "results")
    with subprocess.Popen(command, cwd=home, env=environment) as server:
        try:
            while not (launch_files := list(home.glob("*/jpserver-file-to-run-*.html"))):
                assert server.poll() is None
                time.sleep(0.2)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1300, "height": 900})
                page.set_default_timeout(TIMEOUT_MILLISECONDS)
                page.goto(launch_files[0].as_uri())
                yield page
        finally:
            server.terminate()


def get_notebook(lab):
    return lab.locator(
        ".jp-NotebookPanel:not(.lm-mod-hidden, [style*='content-visibility: hidden'])"
    )


def follow_link(lab, link_text, heading_text):
    get_notebook(lab).get_by_role("link", name=link_text).first.click()
    heading = get_notebook(lab).get_by_role("heading", name=heading_text).first
    expect(heading).to_be_in_viewport(timeout=TIMEOUT_MILLISECONDS)


def open_from_index(lab, title):
    lab.locator(".lm-DockPanel-tabBar").get_by_text(INDEX_FILE_NAME).click()
    follow_link(lab, title, title)
    expect(lab.locator("#jp-main-statusbar")).to_contain_text("Idle", timeout=TIMEOUT_MILLISECONDS)


def scroll_to(locator):
    locator.wait_for(state="attached")
    locator.evaluate("node => node.scrollIntoView({block: 'center'})")
    return locator


def find_cell(lab, code):
    return scroll_to(get_notebook(lab).locator(".jp-CodeCell", has_text=code).first)


def run_all_cells(lab):
    lab.get_by_role("menuitem", name="Run", exact=True).click()
    lab.locator(".lm-Menu [data-command='runmenu:run-all']").click()
    status = lab.locator("#jp-main-statusbar")
    expect(status).to_contain_text("Busy", timeout=TIMEOUT_MILLISECONDS)
    expect(get_notebook(lab).locator("[data-status=idle]")).to_be_visible(
        timeout=TIMEOUT_MILLISECONDS
    )


def test_it_opens_on_an_index_whose_links_resolve(lab):
    open_from_index(lab, "Choosing δ")
    get_notebook(lab).get_by_role("heading", name="What can go wrong").wait_for(state="attached")
    follow_link(lab, "make the choice without the test samples", "Choose without the test samples")
    open_from_index(lab, "Teaching from this book")
    follow_link(lab, "B.632+ by hand", "Exercise: B.632+ by hand")


def test_the_students_answer_is_what_is_checked(lab):
    open_from_index(lab, "The clustering algorithm")
    run_all_cells(lab)
    cell = find_cell(lab, "algorithm-higher")
    expect(cell.locator(".jp-OutputArea")).to_have_text(UNANSWERED)
    expect(get_notebook(lab).locator("p", has_text="That beats A")).to_be_hidden()
    for answer, reply in [("999", WRONG), ("6 / 8", CORRECT)]:
        cell.locator(".cm-line").first.click()
        for key in ("End", "Shift+Home"):
            lab.keyboard.press(key)
        lab.keyboard.type(f"answer = {answer}")
        for _ in range(3):  # and continue past the solution
            lab.keyboard.press("Shift+Enter")
        expect(cell.locator(".jp-OutputArea")).to_contain_text(reply, timeout=TIMEOUT_MILLISECONDS)
        expect(cell).not_to_contain_text("Traceback")


def test_the_live_figure_takes_the_arrow_keys(lab):
    open_from_index(lab, "Dependency and relevance")
    run_all_cells(lab)
    figure = scroll_to(get_notebook(lab).locator("rhsac-live"))
    figure.get_by_role("slider", name="s5").click()
    for _ in range(3):
        lab.keyboard.press("ArrowUp")
    expect(figure.locator("b")).to_have_text(["0", "8/8"])


def test_an_edited_experiment_leaves_the_books_results_alone(lab, home):
    open_from_index(lab, "Experiment: the delta sweep")
    find_cell(lab, "n_bootstraps = 50").locator(".cm-line").last.click()
    lab.keyboard.press("End")
    lab.keyboard.type("\nn_bootstraps = 3")
    run_all_cells(lab)
    output = find_cell(lab, "results.save").locator(".jp-OutputArea")
    expect(output).to_contain_text("Saved in", timeout=TIMEOUT_MILLISECONDS)
    result = results.read(re.search("Saved in (.+)", output.inner_text())[1])
    assert result.parameters["n_bootstraps"] == 3
    assert [path.name for path in (home / "results").iterdir()] == [results.USER_RUNS]

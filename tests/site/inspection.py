"""Serve and inspect the built site. check_*.py files are slow, so pytest runs them only by name."""

import functools
import os
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

from rhsac.exercises import UNANSWERED

SITE = Path(os.environ.get("RHSAC_SITE") or Path(__file__).parents[2] / "_build" / "html")
PHONE_VIEWPORT = {"width": 360, "height": 720}
WIDTHS = (360, 390, 1280)
LAYOUT_SCRIPT = Path(__file__).with_name("layout.js").read_text()

CONTENT_SCRIPT = r"""async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const excerpt = (node) => node.textContent.trim().slice(0, 100);
  await window.MathJax?.startup?.promise;
  all("details").forEach((node) => (node.open = true));
  all("article .toggle-hidden").forEach((node) => node.classList.remove("toggle-hidden"));
  await Promise.allSettled(all("img").map((image) => image.decode()));
  const prose = document.querySelector("main").cloneNode(true);
  prose.querySelectorAll("pre, code, script, style, mjx-container").forEach((n) => n.remove());
  return [
    ...all("mjx-merror").map((n) => `TeX error: ${n.dataset.mjxError}`),
    // MathJax shows an unknown command in red, and does not count it as an error.
    ...all("mjx-assistive-mml [mathcolor=red]").map((n) => `TeX error: ${excerpt(n)}`),
    ...all(".math:not(:has(mjx-container))").map((n) => `TeX not typeset: ${excerpt(n)}`),
    ...(prose.textContent.match(/\\[a-z]{3,}|\$\$|```|\{[a-z:]+\}`|\*\*[^*\n]+\*\*/g) ?? []).map(
      (mark) => `raw markup: ${mark}`),
    ...all("img").filter((n) => !n.naturalWidth).map((n) => `broken image: ${n.src.slice(0, 80)}`),
    ...all("article img").filter((n) => !n.alt.trim() || /\.(png|svg)$/.test(n.alt)).map(
      (n) => `no alt text: ${n.src.slice(0, 80)}`),
    ...all(".output.stderr, .output.traceback").map((n) => `warning in the output: ${excerpt(n)}`),
  ];
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def serve_directory(directory):
    handler = functools.partial(QuietHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def list_site_files(pattern):
    """List the matching files. With no site, return one name, so that its test fails."""
    names = sorted(path.relative_to(SITE).as_posix() for path in SITE.glob(pattern))
    return [name for name in names if not name.startswith("_")] or ["run-make-book-first"]


@functools.cache
def read_anchors(path):
    soup = BeautifulSoup(path.read_bytes(), "html.parser")
    return {"", *(tag["id"] for tag in soup.find_all(id=True))}


def find_page_errors(page, directory, base_url, name):
    """Return every error on one page."""
    errors = []

    def record_request(request):
        if not request.url.startswith((base_url, "data:")):
            errors.append(f"outside request: {request.url}")

    page.on("request", record_request)
    page.on("pageerror", lambda error: errors.append(f"console error: {error}"))
    page.on("console", lambda m: m.type == "error" and errors.append(f"console error: {m.text}"))
    assert page.goto(base_url + name).ok
    page.wait_for_selector("main")
    errors += page.evaluate(CONTENT_SCRIPT)
    for width in WIDTHS:
        page.set_viewport_size(PHONE_VIEWPORT | {"width": width})
        errors += [f"{error} (at {width} px)" for error in page.evaluate(LAYOUT_SCRIPT)]
    for link in set(page.eval_on_selector_all("a[href]", "links => links.map(a => a.href)")):
        if link.startswith(base_url):
            parts = urlsplit(link)
            target = directory / unquote(parts.path).lstrip("/")
            if not target.is_file():
                errors.append(f"broken link: {link}")
            elif parts.fragment and unquote(parts.fragment) not in read_anchors(target):
                errors.append(f"broken anchor: {link}")
    if any(UNANSWERED in text for text in page.locator(".cell_output").all_text_contents()):
        errors.append("an exercise is left unanswered")
    return errors

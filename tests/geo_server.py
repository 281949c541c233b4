"""Synthetic GEO series, and a local mock of GEO's server.

Use the fixture with ``from tests.geo_server import geo as geo``::

    def test_download(geo):
        geo.add_series("GSE17846", paper_series("blood_ms"))
        rhsac.load("blood_ms")

It sets the environment, so notebook kernels started by the test use the server too.
"""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

import rhsac
from rhsac.data.catalog.recipes import RECIPES

LABEL_FIELDS = ["characteristics_ch1", "source_name_ch1", "title", "description"]
_CLASS_TEXTS = {
    "blood_ms": {"control": "healthy control", "multiple sclerosis": "multiple sclerosis"},
    "prostate": {"benign": "normal adjacent benign prostate", "cancer": "prostate cancer"},
    "stomach": {"normal": "non-tumor tissue of gastric cancer", "tumour": "gastric cancer"},
}


def simulate_values(n_samples, n_features):
    """Return simulated values, samples by features, with GSM accessions and miRNA names."""
    X = rhsac.simulate(n_samples, n_features, n_clusters=min(3, n_features // 8)).X
    X.index = [f"GSM{900000 + i}" for i in range(n_samples)]
    X.columns = [f"xyz-miR-{j + 1}" for j in range(n_features)]
    return X


def format_series_matrix(accession, values, lines=(), platform="GPL1"):
    """Return the text of a series matrix; ``lines`` are pairs such as ("title", titles)."""

    def format_line(name, cells):
        return "\t".join([name, *(f'"{cell}"' for cell in cells)])

    annotation = [("geo_accession", values.index), *lines]
    annotation += [("organism_ch1", ["Homo sapiens"] * len(values))]
    annotation += [("platform_id", [platform] * len(values))]
    return "\n".join(
        [
            format_line("!Series_title", ["A made-up series"]),
            format_line("!Series_geo_accession", [accession]),
            format_line(
                "!Series_supplementary_file", [f"ftp://example.org/{accession}_counts.txt.gz"]
            ),
            "",
            *(format_line(f"!Sample_{name}", cells) for name, cells in annotation),
            "!series_matrix_table_begin",
            format_line('"ID_REF"', values.index),
            *values.T.to_csv(sep="\t", header=False).splitlines(),
            "!series_matrix_table_end\n",
        ]
    )


def format_paper_series(
    name, field="characteristics_ch1", n_features=None, alter=lambda values: values
):
    """Return a series of a paper study's shape, with the class in one of ``LABEL_FIELDS``."""
    recipe = RECIPES[name]
    rows = [(label, i + 1) for label, n in recipe.counts.items() for i in range(n)]
    texts = [_CLASS_TEXTS[name][label] for label, _ in rows]
    annotation = pd.DataFrame("sample", index=range(len(rows)), columns=LABEL_FIELDS)
    annotation["characteristics_ch1"] = "tissue: any"
    annotation["title"] = [f"array {i}" for i in range(len(rows))]
    annotation[field] = {
        "characteristics_ch1": [f"disease state: {text}" for text in texts],
        "title": [f"{text}_{number}" for text, (_, number) in zip(texts, rows, strict=True)],
    }.get(field, texts)
    if name == "prostate":
        prefix = {"benign": "PAN", "cancer": "PCA"}
        annotation["ids"] = [f"sample id: {prefix[label]}{number:04}" for label, number in rows]
        annotation.loc[len(annotation)] = annotation.iloc[-1]
        annotation.loc[len(annotation) - 1, "ids"] = "cell line: synthetic prostate cancer line"
    elif name == "stomach":
        annotation["ids"] = [f"patient id: {number}" for _, number in rows]
    lines = [
        ("characteristics_ch1" if key == "ids" else key, annotation[key]) for key in annotation
    ]
    values = alter(simulate_values(len(annotation), n_features or recipe.n_features))
    return format_series_matrix(recipe.accession, values, lines, recipe.platform or "GPL1")


class FakeGeo(ThreadingHTTPServer):
    """Serves ``pages`` (path to bytes, or to a function of the handler) and logs ``requests``."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.requests = {}, []

    def add_series(self, accession, text, platform=None):
        """Publish a series matrix where GEO would, list it in the index, and return its path."""
        directory = f"/series/{accession[:-3]}nnn/{accession}/matrix/"
        name = "-".join(filter(None, [accession, platform])) + "_series_matrix.txt.gz"
        self.pages[directory + name] = gzip.compress(text.encode(), 1)
        self.pages[directory] = (
            self.pages.get(directory, b"") + f'<a href="{name}">{name}</a>'.encode()
        )
        return directory + name


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        page = self.server.pages.get(self.path)
        if page is None:
            self.send_error(404)
        elif callable(page):
            page(self)
        else:
            self.send_body(page)

    def send_body(self, content, content_length=None):
        self.send_response(200)
        self.send_header("Content-Length", str(content_length or len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass


@pytest.fixture
def geo(tmp_path_factory, monkeypatch):
    """A running FakeGeo that replaces GEO, with an empty cache in ``geo.cache``."""
    with FakeGeo() as server:
        server.cache = tmp_path_factory.mktemp("cache")
        monkeypatch.setenv("RHSAC_GEO_URL", server.url)
        monkeypatch.setenv("RHSAC_CACHE", str(server.cache))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("rhsac.data.remote.transfer.BACKOFF_SECONDS", 0)
        monkeypatch.setattr("rhsac.data.remote.transfer._cooldown_end_by_host", {})
        monkeypatch.delenv("RHSAC_OFFLINE", raising=False)
        monkeypatch.delenv("RHSAC_DATA", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()

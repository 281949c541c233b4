"""Retries, against a local server. The clock is mocked, so no test sleeps."""

import threading
import time
from email.utils import formatdate

import pytest
import requests

from rhsac import Unavailable
from rhsac.data.remote import transfer
from tests.geo_server import geo as geo


@pytest.fixture
def delays(geo, monkeypatch):
    """The delays slept so far. Each advances the mocked clock."""
    delays, now = [], time.monotonic
    monkeypatch.setattr(transfer, "BACKOFF_SECONDS", 0.5)
    monkeypatch.setattr(time, "sleep", delays.append)
    monkeypatch.setattr(time, "monotonic", lambda: now() + sum(delays))
    return delays


@pytest.fixture
def download_file(geo, tmp_path):
    """Download from a URL that sends the given responses in turn, and then the file."""

    def download_file(*responses):
        queue = iter(responses)
        geo.pages["/file"] = lambda handler: next(queue, lambda h: h.send_body(b"whole"))(handler)
        transfer.download_url(f"{geo.url}/file", tmp_path / "file")
        return (tmp_path / "file").read_bytes()

    return download_file


def make_status_response(code, retry_after=None):
    def send_response(handler):
        handler.send_response(code)
        if retry_after:
            handler.send_header("Retry-After", retry_after)
        handler.end_headers()

    return send_response


def close_connection(handler):
    handler.close_connection = True


def send_truncated_body(handler):
    handler.send_body(b"the start of another", content_length=99)


@pytest.mark.parametrize(
    "fault", [make_status_response(500), close_connection, send_truncated_body]
)
def test_a_transient_fault_is_retried_with_backoff(download_file, delays, fault):
    assert download_file(fault, fault, fault) == b"whole"
    assert delays == [0.5, 1, 2]


@pytest.mark.parametrize("code", [403, 429, 503])
def test_a_rate_limit_is_retried_with_longer_backoff(download_file, delays, monkeypatch, code):
    monkeypatch.setattr(transfer, "NCBI_DOMAIN", "127.0.0.1")
    assert download_file(*[make_status_response(code)] * 3) == b"whole"
    assert delays == [4, 8, 16]


def test_a_bot_check_page_is_named(download_file, delays):
    with pytest.raises(Unavailable, match="bot-check page"):
        download_file(
            lambda handler: handler.send_body(b"<html><title>Checking your browser - reCAPTCHA")
        )


def test_retry_after_is_obeyed_up_to_a_limit(download_file, delays):
    download_file(
        make_status_response(429, "7"),
        make_status_response(503, "86400"),
        make_status_response(503, "soon"),
    )
    assert delays == [7, 120, 16]
    download_file(make_status_response(503, formatdate(time.time() + 50, usegmt=True)))
    assert 30 < delays[-1] <= 50


@pytest.mark.parametrize(("code", "n_requests"), [(404, 1), (403, 1), (503, 4)])
def test_a_persistent_error_affects_only_its_own_file(download_file, geo, delays, code, n_requests):
    with pytest.raises(Unavailable, match=f"error {code}"):
        download_file(*[make_status_response(code)] * 9)
    assert len(geo.requests) == n_requests
    assert download_file() == b"whole"


def test_a_read_timeout_is_retried_with_a_longer_timeout(download_file, delays, monkeypatch):
    monkeypatch.setattr(transfer, "TIMEOUT_SECONDS", ((5, 0.05), (5, 20)))

    def respond_slowly(handler):
        threading.Event().wait(0.3)
        handler.send_body(b"late")

    assert download_file(lambda handler: threading.Event().wait(1), respond_slowly) == b"late"


def test_an_unreachable_host_is_tried_again_after_a_cooldown(download_file, geo, delays):
    for _ in range(2):
        with pytest.raises(Unavailable, match="cannot be reached"):
            download_file(*[close_connection] * 9)
        assert len(geo.requests) == 4
    delays.append(transfer.COOLDOWN_SECONDS)
    assert download_file() == b"whole"


def test_connect_timeouts_fail_within_seconds(download_file, delays, monkeypatch):
    def raise_connect_timeout(url, stream, timeout):
        delays.append(timeout[0])
        raise requests.ConnectTimeout

    monkeypatch.setattr(requests, "get", raise_connect_timeout)
    for _ in range(3):
        with pytest.raises(Unavailable, match="cannot be reached"):
            download_file()
    assert delays == [3, 0.5, 10]

"""HTTP download, with retries for a busy or slow host and a quick failure without a network."""

import re
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import requests
import tenacity
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from rhsac.errors import Unavailable

#: The connect and read timeouts of each attempt. The total time of a download has no limit.
TIMEOUT_SECONDS = ((3.0, 30.0), (10.0, 60.0), (10.0, 60.0), (10.0, 60.0))
BACKOFF_SECONDS = 0.5  # before the second attempt; it doubles
RATE_LIMIT_BACKOFF_FACTOR = 8
MAX_DELAY_SECONDS = 120.0  # also caps Retry-After
CONNECT_DEADLINE_SECONDS = 10.0  # after this, a connect timeout is not retried
COOLDOWN_SECONDS = 30.0  # for which an unreachable host is not tried again
NCBI_DOMAIN = ".ncbi.nlm.nih.gov"
_BOT_CHECK = rb"(?i)captcha|checking your browser|just a moment|are (a )?human|not a robot"
_cooldown_end_by_host: dict[str, float] = {}


class _TruncatedError(requests.RequestException):
    """The host responded, but the body is incomplete."""


class _BotCheckError(requests.HTTPError):
    """The response is a page that tests for a human visitor."""


def download_url(url: str, path: Path) -> None:
    """Write the content of ``url`` to ``path``, or raise Unavailable with the reason."""
    host = urlsplit(url).netloc
    if time.monotonic() < _cooldown_end_by_host.get(host, 0):
        raise Unavailable(f"{host} cannot be reached")
    retry = tenacity.retry_if_exception(_is_retryable)
    attempts = tenacity.Retrying(retry=retry, stop=_should_stop, wait=_compute_delay, reraise=True)
    try:
        for attempt in attempts:
            with attempt:
                _stream_to_file(url, path, TIMEOUT_SECONDS[attempt.retry_state.attempt_number - 1])
    except _BotCheckError:
        raise Unavailable(f"{host} answered with a bot-check page, which needs a browser") from None
    except requests.HTTPError as error:
        raise Unavailable(f"{host} answered with error {error.response.status_code}") from None
    except _TruncatedError:
        raise Unavailable("the download was cut off") from None
    except requests.exceptions.SSLError:
        raise Unavailable(f"no secure connection to {host} could be made") from None
    except requests.RequestException:
        _cooldown_end_by_host[host] = time.monotonic() + COOLDOWN_SECONDS
        raise Unavailable(f"{host} cannot be reached") from None


def _stream_to_file(url: str, path: Path, timeout: tuple[float, float]) -> None:
    with requests.get(url, stream=True, timeout=timeout) as response, path.open("wb") as file:
        try:
            chunks = response.iter_content(2**14)
            first_chunk = next(chunks, b"")
            if response.ok:
                file.write(first_chunk)
                file.writelines(chunks)
        except requests.RequestException as error:
            raise _TruncatedError from error
        if first_chunk.lstrip().startswith(b"<") and re.search(_BOT_CHECK, first_chunk):
            raise _BotCheckError(response=response)
        response.raise_for_status()


def _is_rate_limited(response: requests.Response) -> bool:
    """Return whether the status asks for fewer requests. NCBI uses 403 for that too."""
    is_ncbi = (urlsplit(response.url).hostname or "").endswith(NCBI_DOMAIN)
    return response.status_code in (429, 503) or (response.status_code == 403 and is_ncbi)


def _is_retryable(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        status = error.response.status_code
        return _is_rate_limited(error.response) or status == 408 or status >= 500
    return isinstance(error, requests.ConnectionError | requests.Timeout | _TruncatedError)


def _should_stop(state: tenacity.RetryCallState) -> bool:
    error = state.outcome and state.outcome.exception()
    is_overdue = (state.seconds_since_start or 0) > CONNECT_DEADLINE_SECONDS
    is_last_attempt = state.attempt_number == len(TIMEOUT_SECONDS)
    return is_last_attempt or (is_overdue and isinstance(error, requests.ConnectTimeout))


def _compute_delay(state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    delay = tenacity.wait_exponential(BACKOFF_SECONDS)(state)
    if isinstance(error, requests.HTTPError):
        if _is_rate_limited(error.response):
            delay *= RATE_LIMIT_BACKOFF_FACTOR
        with suppress(InvalidHeader):
            retry_after = error.response.headers.get("Retry-After", "0")
            delay = max(delay, Retry().parse_retry_after(retry_after))
    return min(delay, MAX_DELAY_SECONDS)

"""The URLs and setup files that follow from the project's GitHub repository, if it is set."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import yaml

from rhsac.errors import InputError

#: The branch to which the publishing workflow pushes the generated notebooks.
BRANCH = "notebooks"
_INSTALL = """\
# Install the package if this kernel lacks it. It requires Python 3.15.
import importlib.metadata
import importlib.util

if importlib.util.find_spec("rhsac") is None:
    # Upgrading these would replace the kernel while it runs.
    kernel = ["ipykernel", "ipython", "jupyter_client", "pyzmq", "tornado"]
    pins = " ".join(f"{name}=={importlib.metadata.version(name)}" for name in kernel)
    %pip install -q REQUIREMENT {pins}"""
_DOCKERFILE = """\
# Binder's image. Binder's default environments have no Python 3.15.
FROM python:3.15
ARG REVISION=HEAD
RUN git clone {url} /opt/rhsac && cd /opt/rhsac \\
    && git checkout --quiet "$REVISION" \\
    && pip install --no-cache-dir --constraint constraints.txt ".[binder]"

ARG NB_USER=jovyan
ARG NB_UID=1000
RUN useradd --create-home --uid "$NB_UID" "$NB_USER"
USER $NB_USER
WORKDIR /home/$NB_USER

# Numba's cache is keyed by CPU model, and the image can run on another host than built it.
ENV NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR=/home/$NB_USER/.cache/rhsac/kernels
RUN rhsac precompile
COPY --chown=$NB_USER . .
"""


@dataclass(frozen=True)
class Repository:
    """A repository on GitHub."""

    owner: str
    name: str

    @property
    def url(self) -> str:
        """The URL to clone."""
        return f"https://github.com/{self.owner}/{self.name}"

    @property
    def dockerfile(self) -> str:
        """The Dockerfile from which Binder builds the image for the generated notebooks."""
        return _DOCKERFILE.format(url=self.url)

    @property
    def install_cell(self) -> str:
        """A notebook cell that installs the package if needed, without upgrading the kernel."""
        return _INSTALL.replace("REQUIREMENT", f"git+{self.url}")

    def get_page_url(self, name: str) -> str:
        """Return the URL of a page of the published book."""
        host = f"{self.owner.lower()}.github.io"
        prefix = "" if self.name.lower() == host else f"{self.name}/"
        return f"https://{host}/{prefix}{name}.html"

    def get_binder_url(self, notebook: str) -> str:
        """Return the URL that opens the generated ``notebook`` on Binder."""
        lab_path = quote(f"lab/tree/{notebook}", safe="")
        return f"https://mybinder.org/v2/gh/{self.owner}/{self.name}/{BRANCH}?urlpath={lab_path}"


def find_repository(root: Path) -> Repository | None:
    """Return the repository that ``RHSAC_REPOSITORY`` or else ``_config.yml`` names, if any."""
    settings = yaml.safe_load((root / "_config.yml").read_text())
    url = os.environ.get("RHSAC_REPOSITORY") or settings["repository"]["url"]
    if not url:
        return None
    match = re.fullmatch(r"https://github\.com/([\w-]+)/([\w.-]+?)(?:\.git)?/?", url)
    if not match:
        raise InputError(f"The repository {url!r} is not like https://github.com/OWNER/NAME.")
    return Repository(*match.groups())

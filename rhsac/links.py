"""Make the links in computed prose work in a notebook, where Sphinx cannot resolve them."""

import os
import re
from pathlib import Path

from rhsac.output.manifest import read_manifest

#: The manifest of exported notebooks. Its ``addresses`` map ``#label`` and ``/page`` to paths.
MANIFEST_NAME = ".links.json"
#: Set in the kernels of the book's build, where links stay as they were written.
BUILD_VARIABLE = "RHSAC_IN_BUILD"

#: A MyST label, on a line of its own.
LABEL_PATTERN = re.compile(r"^\(([\w:.-]+)\)=[ \t]*\n?", re.MULTILINE)
#: A link to a label or to a page's source.
LINK_PATTERN = re.compile(r"(?<!!)\[([^\]]+)\]\((?!\w+:)([^)\s]*(?:\.md|\.py|#[^)\s]+))\)")


def insert_anchors(markdown: str) -> str:
    """Replace each label by an anchor. JupyterLab cannot find a heading such as "Choosing δ"."""
    return LABEL_PATTERN.sub(r'\n<a id="\1"></a>\n\n', markdown)


def resolve_links(markdown: str) -> str:
    """Point each link at its exported notebook, or reduce it to its text if there is none."""
    if os.environ.get(BUILD_VARIABLE):
        return markdown
    root = next((path for path in ("", "../") if Path(path, MANIFEST_NAME).is_file()), None)
    addresses = {} if root is None else read_manifest(Path(root, MANIFEST_NAME))["addresses"]

    def rewrite_link(link: re.Match[str]) -> str:
        address = addresses.get(re.sub(r"\.(md|py)(#.*)?$", "", link[2]))
        return f"[{link[1]}]({root}{address})" if address else link[1]

    return LINK_PATTERN.sub(rewrite_link, insert_anchors(markdown))

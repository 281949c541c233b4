"""Link the library's names to the API page, wherever a page's prose or code uses them."""

import re
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from rhsac.publish.sources import list_experiment_names

_CALL = re.compile(r"([\w.]+)(\(.*\))?", re.DOTALL)
#: A dotted name in code, as Pygments writes it.
_HIGHLIGHTED_NAME = re.compile(
    r'<span class="n">rhsac</span>(?:<span class="o">\.</span><span class="n">\w+</span>)+'
)
_UNLINKABLE_PARENTS = (nodes.reference, nodes.title, addnodes.desc_signature)


def _find_api_url(app: Sphinx, page: str, name: str) -> str | None:
    entry = app.env.domaindata["py"]["objects"].get(name)
    if entry is None or entry.docname == page:
        return None
    return f"{app.builder.get_relative_uri(page, entry.docname)}#{entry.node_id}"


def _qualify_name(code: str) -> str:
    """Return the dotted name in a code span, or "" for a bare word such as ``relevance``."""
    if not (call := _CALL.fullmatch(code)):
        return ""
    name, arguments = call.groups()
    if name.startswith("rhsac."):
        return name
    is_ambiguous = (name.isalnum() and name.islower()) or name in list_experiment_names()
    return "" if is_ambiguous and not arguments else f"rhsac.{name}"


def link_code_spans(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Link each code span that names something in the API."""
    for span in list(doctree.findall(nodes.literal)):
        if any(isinstance(node, _UNLINKABLE_PARENTS) for node in (span.parent, span.parent.parent)):
            continue
        if url := _find_api_url(app, page, _qualify_name(span.astext())):
            link = nodes.reference("", "", span.deepcopy(), refuri=url, internal=True)
            span.parent.replace(span, link)


def link_code_blocks(app: Sphinx, page: str, _: str, context: dict[str, Any], tree: object) -> None:
    """Link each ``rhsac.name`` in the page's code blocks."""

    def link_name(match: re.Match[str]) -> str:
        url = _find_api_url(app, page, re.sub(r"<[^>]+>", "", match[0]))
        return f'<a class="rhsac-api" href="{url}">{match[0]}</a>' if url else match[0]

    if "body" in context:
        context["body"] = _HIGHLIGHTED_NAME.sub(link_name, context["body"])

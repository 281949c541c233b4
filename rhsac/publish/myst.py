"""Convert the book's MyST to the plain Markdown that Jupyter can render."""

import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from mdit_py_plugins.colon_fence import colon_fence_plugin

from rhsac.links import LABEL_PATTERN, LINK_PATTERN, insert_anchors

_PARSER = MarkdownIt().use(colon_fence_plugin)
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}\s*(.*)")
_OPTION = re.compile(r":([\w-]+):[ \t]*(.*)\n?")
_ROLE = re.compile(r"\{([a-z][\w:-]*)\}`([^`]+)`")
_EQUATION_LABEL = re.compile(r"(?<=\$\$)[ \t]*\([\w:.-]+\)[ \t]*$", re.MULTILINE)
_GLOSSARY_TERM = re.compile(r"^(\S.*)\n +", re.MULTILINE)

#: The heading that opens a solution of several cells. JupyterLab collapses them under it.
SOLUTION_HEADING = "#### Solution"

#: Directives that become block quotes, titled with their name.
_CALLOUTS = ("note", "warning", "tip", "important", "hint", "caution", "attention", "seealso")
#: Layout directives, whose argument is not a title.
_CONTAINERS = ("grid", "div", "container")

#: Maps a role's name, its target and its explicit text (or "") to Markdown.
type Resolver = Callable[[str, str, str], str]


@dataclass(frozen=True)
class Block:
    """A fenced block. Plain code has no ``name``."""

    source: str
    indent: str
    name: str = ""
    title: str = ""
    label: str = ""
    body: str = ""


def split_blocks(text: str) -> Iterator[str | Block]:
    """Split text into prose and outermost fenced blocks."""
    lines, line_index = text.splitlines(keepends=True), 0
    for token in _PARSER.parse(text):
        if token.type not in ("fence", "colon_fence") or not token.map:
            continue
        start, end = token.map
        yield "".join(lines[line_index:start])
        source, line_index = "".join(lines[start:end]), end
        indent = " " * source.index(token.markup)
        if directive := _DIRECTIVE.match(token.info.strip()):
            body, options = token.content, {}
            while option := _OPTION.match(body):
                options[option[1]], body = option[2].strip(), body[option.end() :]
            label = options.get("label") or options.get("name", "")
            yield Block(source, indent, directive[1], directive[2], label, body.strip("\n"))
        else:
            yield Block(source, indent)
    yield "".join(lines[line_index:])


def _format_heading(kind: str, title: str) -> str:
    return f"{kind}: {title}" if title else kind


def find_labels(text: str) -> Iterator[tuple[str, str]]:
    """Yield each label that ``text`` defines, with the title of what it marks."""
    for block in split_blocks(text):
        if isinstance(block, str):
            for target in LABEL_PATTERN.finditer(block):
                next_line = block[target.end() :].lstrip().partition("\n")[0]
                yield target[1], next_line.lstrip("# ") if next_line[:1] == "#" else target[1]
        elif block.name:
            if block.label:
                kind = block.name.removeprefix("prf:").removesuffix("-start").capitalize()
                yield block.label, _format_heading(kind, block.title)
            yield from find_labels(block.body)


class Converter:
    """Convert one notebook's Markdown cells, in order: a solution may span several."""

    def __init__(self, resolve_role: Resolver, student: bool = False) -> None:
        self.resolve_role, self.student = resolve_role, student
        self.in_solution = False

    @property
    def is_omitting(self) -> bool:
        """Whether the next content belongs to a solution that the student version omits."""
        return self.student and self.in_solution

    def convert_text(self, text: str) -> str:
        """Return ``text`` as plain Markdown."""
        parts = []
        for block in split_blocks(text):
            was_omitting = self.is_omitting
            if isinstance(block, str):
                part = self._convert_prose(block)
            elif block.name:
                anchor = insert_anchors(f"({block.label})=") if block.label else ""
                part = textwrap.indent(
                    f"\n{anchor}{self._convert_directive(block)}\n\n", block.indent
                )
            else:
                part = block.source
            if not (was_omitting or self.is_omitting):
                parts.append(part)
        return re.sub(r"\n{3,}", "\n\n", "".join(parts)).strip()

    def _convert_prose(self, text: str) -> str:
        text = _EQUATION_LABEL.sub("", insert_anchors(text))
        text = LINK_PATTERN.sub(lambda link: self.resolve_role("link", link[2], link[1]), text)
        return _ROLE.sub(self._convert_role, text)

    def _convert_role(self, role: re.Match[str]) -> str:
        name, content = role.groups()
        if name == "math":
            return f"${content}$"
        if name in ("sub", "sup", "kbd"):
            return f"<{name}>{content}</{name}>"
        explicit = re.fullmatch(r"(.+?)\s*<([^<>]+)>", content, re.DOTALL)
        text, target = explicit.groups() if explicit else ("", content)
        return self.resolve_role(name, target, text)

    def _convert_directive(self, block: Block) -> str:
        name = block.name
        if name in ("code-block", "code"):
            return f"```{block.title}\n{block.body}\n```"
        if name == "math":
            equation = re.sub(r"\\(begin|end)\{equation\*?\}", "", block.body).strip()
            return f"$$\n{equation}\n$$"
        if name in ("solution-start", "solution-end"):
            self.in_solution = name == "solution-start"
            return SOLUTION_HEADING if self.in_solution else ""
        if name in ("exercise-end", "bibliography") or (name == "solution" and self.student):
            return ""
        title, body = self._convert_prose(block.title), self.convert_text(block.body)
        if name == "solution":
            return f"<details>\n<summary><b>Solution</b></summary>\n\n{body}\n\n</details>"
        if name in ("exercise", "exercise-start"):
            return f"### {_format_heading('Exercise', title)}\n\n{body}"
        if name == "prf:proof":
            return f"*Proof.*\n{title}\n{body}\n\n\u220e"
        if name.startswith("prf:"):
            return _format_quote(
                _format_heading(name.removeprefix("prf:").capitalize(), title), body
            )
        if name in _CALLOUTS:
            return _format_quote(
                name.replace("seealso", "see also").capitalize(), f"{title}\n{body}"
            )
        if name == "glossary":
            return _GLOSSARY_TERM.sub(r"- **\1**: ", body)
        if name == "admonition":
            return _format_quote(title, body)
        return f"**{title}**\n\n{body}" if title and name not in _CONTAINERS else body


def _format_quote(title: str, body: str) -> str:
    # Jupyter would typeset the quote markers inside an equation that spans lines.
    body = re.sub(r"(\$\$?)[^$]+\1", lambda tex: tex[0].replace("\n", " "), body)
    lines = f"**{title}**\n\n{body.strip()}".split("\n")
    return "\n".join(f"> {line}".rstrip() for line in lines)

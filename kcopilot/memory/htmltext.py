"""The readable text of a web page, by heading."""

import re
from html.parser import HTMLParser

_HIDDEN = {"button", "footer", "nav", "noscript", "script", "style", "svg", "template", "title"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BREAKS = {
    **dict.fromkeys(("article", "blockquote", "div", "dl", "ol", "p", "section", "table", "ul"), "\n\n"),
    **dict.fromkeys(("br", "dd", "dt", "tr"), "\n"),
    **dict.fromkeys(("td", "th"), "| "),
    "li": "\n- ",
}
_PERMALINK_MARKS = "¶#\uf0c1 \n"


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.sections: list[tuple[list[str], list[str]]] = [([], [])]
        self._sink = self.sections[0][1]
        self._hidden = 0
        self._verbatim = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hidden += tag in _HIDDEN
        if self._hidden:
            return
        if tag in _HEADINGS:
            self.sections.append(([], []))
            self._sink = self.sections[-1][0]
        elif tag == "pre":
            self._verbatim = True
            self._sink.append("\n\n```\n")
        elif tag in _BREAKS:
            self._sink.append(_BREAKS[tag])

    def handle_endtag(self, tag: str) -> None:
        if self._hidden:
            self._hidden -= tag in _HIDDEN
        elif tag in _HEADINGS:
            self._sink = self.sections[-1][1]
        elif tag == "pre" and self._verbatim:
            self._verbatim = False
            self._sink.append("```\n\n" if self._sink[-1].endswith("\n") else "\n```\n\n")
        elif tag in ("td", "th"):
            self._sink.append(" ")
        elif _BREAKS.get(tag) == "\n\n":
            self._sink.append("\n\n")

    def handle_data(self, data: str) -> None:
        if not self._hidden and not self._verbatim:
            data = re.sub(r"\s+", " ", data)
            data = data.lstrip() if not self._sink or self._sink[-1][-1].isspace() else data
        if not self._hidden and data:
            self._sink.append(data)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        # The base class asserts on any `<![...` that it does not know; browsers skip it as a comment.
        return self.parse_bogus_comment(i)


def html_sections(page: str) -> list[tuple[str, str]]:
    reader = _Reader()
    reader.feed(page)
    reader.close()
    return [
        ("".join(heading).strip(_PERMALINK_MARKS), re.sub(r"\n{3,}", "\n\n", "".join(body)).strip())
        for heading, body in reader.sections
    ]

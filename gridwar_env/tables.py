"""One table, as text, Markdown, HTML, LaTeX or CSV."""

import csv
import html
import io
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gridwar_env.checks import one_line

# LaTeX would read a bare [ or * at the start of a row as part of the line break before it.
_LATEX_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    @classmethod
    def of_columns(cls, columns: Mapping[str, Sequence[object]]) -> "Table":
        """A table of the columns that have anything to show."""
        shown = {name: cells for name, cells in columns.items() if any(cells)}
        return cls(list(shown), list(zip(*shown.values(), strict=True)))

    def text(self) -> str:
        lines = [[one_line(str(cell)) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  " + "  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]

    def markdown(self) -> str:
        lines = [[markdown_text(str(cell)) for cell in row] for row in (self.header, *self.rows)]
        lines.insert(1, ["---"] * len(self.header))
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def html(self) -> str:
        def line(tag: str, cells: Sequence[object]) -> str:
            inner = "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells)
            return f"<tr>{inner}</tr>"

        lines = [line("th", self.header), *(line("td", row) for row in self.rows)]
        return "<table>\n" + "\n".join(lines) + "\n</table>"

    def latex(self) -> str:
        """A LaTeX `tabular`, with horizontal lines from the booktabs package."""
        header, *rows = (
            " & ".join(latex_text(str(cell)) for cell in row) + r" \\"
            for row in (self.header, *self.rows)
        )
        start = rf"\begin{{tabular}}{{l{'c' * (len(self.header) - 1)}}}"
        parts = (start, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}")
        return "\n".join(parts)

    def csv(self) -> str:
        text = io.StringIO()
        rows = (map(_csv_cell, row) for row in (self.header, *self.rows))
        csv.writer(text, lineterminator="\n").writerows(rows)
        return text.getvalue()


def markdown_text(text: str) -> str:
    """Escape Markdown, except for underscores inside words, which are harmless and common here."""
    markup = r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\."
    return re.sub(markup, r"\\\g<0>", one_line(text))


def latex_text(text: str) -> str:
    return one_line(text).translate(_LATEX_ESCAPES)


def milliseconds(value: float) -> str:
    """Format a time with at least two significant digits, and no exponent."""
    return f"{value:,.{max(0, 1 - math.floor(math.log10(value)))}f}" if value > 0 else "0"


def _csv_cell(cell: object) -> object:
    """Put a quote before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str):
        cell = one_line(cell)
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    return cell

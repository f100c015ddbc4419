"""A result's report, as text, Markdown, HTML or LaTeX, and the folder that holds it."""

import base64
import html
import json
import logging
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from gridwar_env.checks import InputError, one_line, prefixed
from gridwar_env.evaluation.records.archive import RECORDS
from gridwar_env.files import as_folder, check_version, json_object, read_bytes, write_atomically
from gridwar_env.tables import Table, latex_text, markdown_text

MOST_CAUSES = 5
MAX_JSON_BYTES = 2**26
_NO_ROWS = b'{"version": 1, "rows": []}'
_log = logging.getLogger("gridwar_env")
_STYLE = """
:root { color-scheme: light; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
div { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #ddd; text-align: right; }
th:nth-child(2), td:nth-child(2) { text-align: left; }
img { display: block; max-width: 100%; margin: 1.5rem 0; }
"""


class Report(NamedTuple):
    heading: str
    title: str
    tables: Sequence[Table]
    remarks: Sequence[str]
    captions: Mapping[str, str] = {}  # of the pictures, by their files' names
    details: Sequence[Table] = ()  # below the pictures, and not in the terminal

    def text(self) -> str:
        tables = "\n\n".join(table.text() for table in self.tables)
        return "\n".join([one_line(self.title), tables, *map(one_line, self.remarks)])

    def markdown(self) -> str:
        parts = [
            f"# {self.heading}",
            markdown_text(f"{self.title}."),
            *map(Table.markdown, self.tables),
            *map(markdown_text, self.remarks),
            *(f"![{caption}]({name})" for name, caption in self.captions.items()),
            *map(Table.markdown, self.details),
        ]
        return "\n\n".join(parts) + "\n"

    def html(self, pictures: Sequence[bytes]) -> str:
        images = zip(self.captions.values(), map(base64.b64encode, pictures), strict=True)
        parts = [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>GridWar {self.heading.lower()}</title>\n<style>{_STYLE}</style>",
            f"<h1>GridWar {self.heading.lower()}</h1>\n<p>{html.escape(self.title)}.</p>",
            *(f"<div>{table.html()}</div>" for table in self.tables),
            *(f"<p>{html.escape(one_line(remark))}</p>" for remark in self.remarks),
            *(
                f'<img alt="{alt}" src="data:image/png;base64,{png.decode()}">'
                for alt, png in images
            ),
            *(f"<div>{table.html()}</div>" for table in self.details),
        ]
        return "\n".join(parts) + "\n</html>\n"

    def latex(self) -> str:
        lines = (
            r"% It needs \usepackage{booktabs} and \usepackage{graphicx}.",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{latex_text(' '.join([f'{self.title}.', *self.remarks]))}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            self.tables[0].latex() + "}",
            r"\end{table}",
        )
        return "\n".join(lines) + "\n"


def game_of(result: Any) -> str:
    """The end of a title: the rules and the seed."""
    return f"on {result.rules}{modified_game(result.modified)}, seed {result.seed}"


def modified_game(modified: str | None) -> str:
    return f" in a modified game ({modified})" if modified else ""


def describe_forfeits(causes: dict[str, int]) -> list[str]:
    lines = [f"{count} × {one_line(cause)}" for cause, count in causes.items()]
    others = [f"and {len(lines) - MOST_CAUSES} other causes"] if len(lines) > MOST_CAUSES else []
    return lines[:MOST_CAUSES] + others


def cautions(warnings: list[str], result: Any) -> list[str]:
    """The lines that go below a table of results."""
    return [*warnings, *(f"Forfeits: {n}" for n in describe_forfeits(result.forfeits))]


def warn_of_forfeits(causes: dict[str, int]) -> None:
    """Log forfeits, since a rating or a score alone would pass them off as weak play."""
    if causes:
        count, commonest = sum(causes.values()), one_line(next(iter(causes)))
        _log.warning("%d games were forfeits. The commonest cause: %s", count, commonest)


def results_folder(
    out: str | os.PathLike[str] | None, reports: Collection[str], records: str = RECORDS
) -> Path | None:
    """Refuse a folder whose reports have no `records`, and so could not be rebuilt if replaced."""
    if out is None:
        return None
    folder = as_folder("out", out)
    for name in reports:
        if (folder / name).exists() and not any(folder.glob(records)):
            raise InputError(f"{folder} has a {name} but no {records}: choose another folder")
    return folder


def write_reports(folder: Path, names: Sequence[str], contents: Sequence[Any]) -> None:
    """A dict is written as JSON. `None` removes the file, as it would show an earlier result."""
    for name, content in zip(names, contents, strict=True):
        if content is None:
            (folder / name).unlink(missing_ok=True)
        else:
            text = as_json(content) if isinstance(content, dict) else content
            write_atomically(folder / name, text)


def as_json(result: dict[str, Any]) -> str:
    return json.dumps(result, indent=1, allow_nan=False) + "\n"


@contextmanager
def earlier_result(path: Path, version: int) -> Iterator[dict[str, Any]]:
    """The result that an earlier command wrote, if any. A mistake in reading it gets an error."""
    with prefixed(f"cannot keep the earlier rows of {path}: "):
        content = read_bytes(path, "it", MAX_JSON_BYTES) if path.exists() else _NO_ROWS
        stored = json_object(content, "it")
        check_version(stored.get("version"), version, "it")
        try:
            yield stored
        except (TypeError, AttributeError):
            raise InputError("they are not those of a result") from None

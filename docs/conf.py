"""Sphinx's settings. The site is the repository's Markdown, so every link also works in a clone."""

import re
import shutil
from pathlib import Path
from typing import Any

import gridwar_env as gw

project = "GridWar"
extensions = ["myst_parser"]
root_doc = "README"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    *(f"{folder}/**.md" for folder in ("baselines", "docs", "examples", "notebooks", "training")),
]
myst_heading_anchors = 4
myst_enable_extensions = ["html_image"]
highlight_language = "none"
smartquotes = False

html_theme = "furo"
html_title = "GridWar"
html_copy_source = False
html_show_copyright = False
html_theme_options: dict[str, Any] = {"top_of_page_buttons": []}

PLAYER = (
    '<iframe src="game.html" title="champion-v2 plays expectimax" '
    'style="width: 100%; height: 620px; border: 0; border-radius: 10px"></iframe>'
)


def _add_navigation(app: Any, name: str, source: list[str]) -> None:
    """The sidebar is the README's table of pages. Pages of results are reached by links alone."""
    rows = re.findall(r"^\| (.*?) \| (\[.*) \|$", _manual(app), re.MULTILINE)
    groups = {title: re.findall(r"\[(.*?)\]\((.*?)\.md\)", links) for title, links in rows}
    if name == root_doc:
        for title, pages in groups.items():
            entries = "".join(f"{label} <{page}>\n" for label, page in pages)
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {title}\n\n{entries}```\n"
    elif not name.startswith(("docs/", "CHANGELOG")):
        source[0] = f"---\norphan: true\n---\n{source[0]}"


def _add_player(app: Any, name: str, source: list[str]) -> None:
    """In the site, the README's animation becomes a game that a visitor can step through."""
    if name == root_doc:
        source[0], found = re.subn(r'<img src="docs/pictures/champion.gif".*', PLAYER, source[0])
        assert found, "the README has no animation for the player to replace"


def _manual(app: Any) -> str:
    return (Path(app.srcdir) / "README.md").read_text().partition("\n## Manual\n")[2]


def _add_index_and_game(app: Any, error: Exception | None) -> None:
    if error is None:
        shutil.copy(Path(app.outdir) / "README.html", Path(app.outdir) / "index.html")
        game = gw.Replay.load(Path(__file__).parent / "pictures" / "champion.json")
        game.save_html(Path(app.outdir) / "game.html")


def setup(app: Any) -> None:
    app.connect("source-read", _add_navigation)
    app.connect("source-read", _add_player)
    app.connect("build-finished", _add_index_and_game)

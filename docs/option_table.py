"""Write the tables of options into the manual, from their declarations."""

import dataclasses
import re
from pathlib import Path
from typing import Any

from gridwar_env.evaluation.setup import Setup
from gridwar_env.game.rules import RULE_NAMES
from gridwar_env.learn.methods import AllSettings
from gridwar_env.sim.options import EnvOptions

FOLDER = Path(__file__).parent
# Each page's declaration, and the options that it leaves to another page.
TABLES: dict[str, tuple[Any, tuple[str, ...]]] = {
    "environments.md": (EnvOptions, ()),
    "evaluation.md": (Setup, RULE_NAMES),
    "training.md": (AllSettings, RULE_NAMES),
}
_HEAD = "| Option | Default | Meaning |\n|---|---|---|\n"


def updated(page: str) -> str:
    declaration, left_out = TABLES[page]
    rows = (
        "".join(
            f"| `{field.name}` | `{field.default!r}` | {_as_code(field.metadata['help'])} |\n"
            for field in dataclasses.fields(declaration)
            if field.name not in left_out
        )
        .replace("'`", '"`')
        .replace("`'", '`"')
    )
    before, head, rest = (FOLDER / page).read_text().partition(_HEAD)
    return before + head + rows + re.sub(r"\A(\|.*\n)*", "", rest)


def _as_code(text: str) -> str:
    return re.sub(r"(?<!\w)'([\w-]+)'", r'`"\1"`', text)


if __name__ == "__main__":
    for name in TABLES:
        (FOLDER / name).write_text(updated(name))

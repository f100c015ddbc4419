import doctest
import re
import shlex
import shutil
import sys
from types import SimpleNamespace

import pytest

from gridwar_env.cli import main
from gridwar_env.viewer import server
from tests.paths import FORMATS, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("[a-z]*/*.md"))]
EXAMPLES = {
    f"{page.relative_to(ROOT)}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.S))
}
COMMANDS = [
    (page.name, shlex.split(line, comments=True))
    for page in PAGES
    if page.parent.name != "examples"
    for line in re.findall(
        r"^gridwar (.*)",
        page.read_text().replace("python training/train.py --", "gridwar train --"),
        re.M,
    )
]
FEW_GAMES = "--games 2 --size 3 --max-rounds 2 --workers 1"
SMALL_BOARD = ["--size", "3"]
TINY = {
    "train": "--steps 1 --num-envs 4 --batch-size 16 --eval-games 2 --report",
    "match": FEW_GAMES,
    "sweep": FEW_GAMES,
    "leaderboard": FEW_GAMES,
    "compare": FEW_GAMES,
    "tasks": "",
    "benchmark": "--games 2",
    "play": "--port 0",
    "replay": "--port 0",
}
TINY = {command: flags.split() for command, flags in TINY.items()}


def press_ctrl_c(listener):
    raise KeyboardInterrupt


def close_all(listeners):
    for listener in listeners:
        listener.close()


@pytest.mark.filterwarnings("ignore::FutureWarning")  # torch's exporter warns of its own code
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_prints_what_its_comments_say(name, tmp_path, monkeypatch):
    """Each `print` ends in a comment with its first output, in which `...` stands for any text."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    lines, printed = EXAMPLES[name].splitlines(), {}

    def note(*values):
        printed.setdefault(sys._getframe(1).f_lineno - 1, " ".join(map(str, values)))

    exec(compile(EXAMPLES[name], name, "exec"), {"__name__": "__main__", "print": note})
    assert printed.keys() == {n for n, line in enumerate(lines) if "print(" in line} != set()
    for number, text in printed.items():
        shown = lines[number].partition("  # ")[2]
        assert shown.strip(". "), f"{lines[number]} does not show its output: {text}"
        assert doctest.OutputChecker().check_output(shown, text, doctest.ELLIPSIS), text


def test_the_commands_run_at_tiny_budgets(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "training" / "configs", "training/configs")
    shutil.copy(ROOT / "baselines" / "my_bot.py", ".")
    shutil.copy(FORMATS / "replay-v1.json", "game.json")
    evaluation = (ROOT / "docs" / "evaluation.md").read_text()
    (tmp_path / "roster.txt").write_text(
        re.search(r"```\n(# A comment.*?)```", evaluation, re.S)[1]
    )
    for seed in range(3):
        flags = TINY["train"] + SMALL_BOARD
        assert main(["train", f"--out=runs/seed{seed}", f"--seed={seed}", *flags]) == 0
    monkeypatch.setattr(server, "address_of", press_ctrl_c)
    monkeypatch.setattr(server, "server_for", lambda app: SimpleNamespace(run=close_all))
    assert len(COMMANDS) >= 15
    for page, (command, *arguments) in COMMANDS:
        if "--out" in arguments:
            shutil.rmtree(arguments[arguments.index("--out") + 1], ignore_errors=True)
        tiny = TINY[command] + ["--rollout-steps=12"] * bool(
            {"--method", "--config"} & {*arguments}
        )
        tiny += (
            SMALL_BOARD if command == "train" and not {"--task", "--sizes"} & {*arguments} else []
        )
        status = main([command, *arguments, *tiny])
        assert status == 0, f"{page}: {command} {arguments}: {capsys.readouterr().err}"


def test_every_link_leads_to_a_file_and_its_heading():
    for page in PAGES:
        for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text()):
            file = page.parent / target if target else page
            assert file.exists(), f"{page}: {target}"
            if heading:
                titles = re.findall(r"^#+ (.*)", file.read_text().lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                anchors += [f"{each}-1" for each in anchors if anchors.count(each) > 1]
                assert heading in anchors, f"{page}: {target}#{heading}"


def test_every_page_of_the_manual_begins_with_an_example():
    for page in (ROOT / "docs").glob("*.md"):
        assert "```" in page.read_text().partition("\n## ")[0][:500], page.name

import dataclasses
import re

import pytest

from gridwar_env.learn.config import TrainConfig
from tests.paths import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("[a-z]*/*.md"))]
EXAMPLES = {
    f"{page.relative_to(ROOT)}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.S))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs_and_prints_its_result(name, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    exec(compile(EXAMPLES[name], name, "exec"), {"__name__": "example"})
    assert capsys.readouterr().out.strip()


def test_every_link_leads_to_a_file():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page}: {target}"


def test_every_training_setting_is_documented():
    text = (ROOT / "docs" / "training.md").read_text()
    assert [
        each.name for each in dataclasses.fields(TrainConfig) if f"`{each.name}`" not in text
    ] == []

"""A roster and a config read an agent's paths alike."""

from pathlib import Path

import pytest

from gridwar_env.evaluation.roster import read_roster
from gridwar_env.learn.config_file import load_config

pytestmark = pytest.mark.posix  # `systems/test_release.py` has Windows' paths
SPECS = {
    "bot.py:Bot:path=w.txt,depth=2": "there/bot.py:Bot:path=there/w.txt,depth=2",
    "pkg.bots:Bot:model=weights,mode=fast": "pkg.bots:Bot:model=there/weights,mode=fast",
    "bot.py:Bot:path=here.txt,rate=0.5": "there/bot.py:Bot:path=here.txt,rate=0.5",
    "12:00:sample=true": "there/12:00:sample=true",
    "fast": "there/fast",
    "greedy": "greedy",
    "Champion-v1": "Champion-v1",
    "~/run": "~/run",
}


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("there/fast", "there/greedy", "there/12:00"):
        Path(name).mkdir(parents=True)
    for name in ("there/bot.py", "there/w.txt", "there/weights", "here.txt"):
        Path(name).touch()


def in_both(spec, folder="there"):
    (roster := Path(folder, "roster.txt")).write_text(f"mine = {spec}")
    (config := Path(folder, "mine.toml")).write_text(f"opponent = '{spec}'\nreport = ['{spec}']")
    settings = load_config(config)
    return read_roster(roster)[0].spec, settings.opponent, *settings.report


@pytest.mark.parametrize("spec", SPECS)
def test_a_path_starts_at_the_files_folder(spec):
    assert in_both(spec) == (SPECS[spec],) * 3


def test_the_current_folder_plays_no_part():
    for name in ("fast", "only_here"):
        Path(name).mkdir()
        assert in_both(name) == (f"there/{name}",) * 3


def test_a_configs_map_is_found_beside_it():
    Path("there/map.txt").write_text("x o2\nx o")
    Path("there/mine.toml").write_text("map = 'map.txt'")
    assert load_config(Path("there/mine.toml")).size == 2


@pytest.mark.parametrize("given", [r"x o\nx o", r"x o\rx o", "train:3", "last_stand"])
def test_a_maps_text_or_name_is_no_path(given):
    for folder in ("there", "."):
        Path(folder, "mine.toml").write_text(f'map = "{given}"')
    assert load_config(Path("there/mine.toml")) == load_config(Path("mine.toml"))


def test_a_folder_that_no_option_can_hold_is_named():
    Path("there").rename("a,b")
    with pytest.raises(ValueError, match="cannot hold a comma"):
        in_both("bot.py:Bot:path=w.txt", "a,b")

"""One declaration of an option gives its keyword, its help, its flag and its row in the manual."""

import dataclasses
import inspect
import pydoc

import gymnasium
import pytest

import gridwar_env as gw
from docs import option_table
from gridwar_env.game.rules import RULE_NAMES, RuleOptions
from gridwar_env.options import Declared, option, required, takes
from gridwar_env.sim.options import EnvOptions

RULES = {
    "size": (3, 4),
    "max_rounds": 3,
    "tiebreak": "territory",
    "fog": 2,
    "map": "test",
    "terrain": 0.1,
    "attacker_break": 0.5,
    "defender_break": 0.4,
    "defender_strength": 2.0,
    "reinforcement": 3.0,
}


def after_reset(env):
    env.reset(seed=0)
    return env.unwrapped


PLAYED = {
    "game": lambda: gw.Game(**RULES).rules,
    "games": lambda: gw.GameBatch(1, **RULES)[0].rules,
    "aec": lambda: after_reset(gw.env(**RULES)).game.rules,
    "parallel": lambda: after_reset(gw.parallel_env(**RULES)).game.rules,
    "single": lambda: after_reset(gymnasium.make("GridWar-v1", **RULES)).game.rules,
    "vector": lambda: after_reset(gymnasium.make_vec("GridWar-v1", 1, **RULES)).games[0].rules,
}


@pytest.mark.parametrize("name", PLAYED)
def test_every_rule_reaches_the_game(name):
    assert tuple(RULES) == RULE_NAMES
    assert PLAYED[name]() == RuleOptions(**RULES).rules


def test_every_rule_reaches_a_match_and_a_run(tmp_path):
    small = {"steps": 1, "num_envs": 2, "rollout_steps": 2, "eval_games": 2, "report": []}
    run = gw.train(tmp_path, method="ppo", **small, **RULES)
    found = gw.compare({"run": run}, "hold", games=2)  # it takes the rules from the run
    for rules in (found.rules, gw.match("hold", "hold", games=2, **RULES).rules):
        assert rules == RuleOptions(**RULES).rules


def test_a_function_takes_just_what_its_dataclass_declares():
    @dataclasses.dataclass(frozen=True)
    class Options(Declared):
        first: int = required("The first.")
        second: int = option(2, "The second.")

    @takes(Options)
    def function(options):
        """Its summary."""
        return options.first, options.second, options.given()

    assert function(1) == (1, 2, {})
    assert function(1, second=2) == (1, 2, {"second": 2})
    assert str(inspect.signature(function)) == "(first: int, second: int = 2)"
    assert function.__doc__.endswith("first: The first.\n    second: The second.")
    with pytest.raises(ValueError, match="Did you mean 'second'"):
        function(1, secnd=2)


@pytest.mark.parametrize("maker", [gw.env, gw.parallel_env, gw.BatchEnv])
def test_help_lists_every_option_with_its_default(maker):
    text, parameters = pydoc.render_doc(maker), inspect.signature(maker).parameters
    for name, value in vars(EnvOptions()).items():
        assert (parameters[name].default, f"  {name}: " in text) == (value, True)


def test_game_spells_out_the_rules_with_their_declared_defaults():
    parameters = inspect.signature(gw.Game).parameters
    assert {name: parameters[name].default for name in RULE_NAMES} == vars(RuleOptions())


@pytest.mark.parametrize("page", option_table.TABLES)
def test_the_manuals_tables_are_up_to_date(page):
    text = (option_table.FOLDER / page).read_text()
    assert text == option_table.updated(page), "run: make reference"

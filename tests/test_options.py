"""Everything that lists the options agrees with their declaration."""

import inspect
import pydoc

import pytest
from gridwar_env.learn.config import TrainConfig
from gridwar_env.learn.keywords import TrainKeywords

import gridwar_env as gw
from docs import option_table
from gridwar_env.evaluation.setup import Setup, SetupKeywords
from gridwar_env.game.rules import RULE_NAMES, RuleKeywords
from gridwar_env.options import field_names
from gridwar_env.sim.options import EnvKeywords, EnvOptions


def test_editors_are_told_of_every_option():
    assert tuple(RuleKeywords.__annotations__) == RULE_NAMES
    assert tuple(EnvKeywords.__annotations__) == field_names(EnvOptions)
    assert tuple(SetupKeywords.__annotations__) == field_names(Setup)
    assert tuple(TrainKeywords.__annotations__) == field_names(TrainConfig)
    assert set(RULE_NAMES) <= set(inspect.signature(gw.Game).parameters)


@pytest.mark.parametrize("maker", [gw.env, gw.parallel_env, gw.BatchEnv])
def test_help_lists_every_option_with_its_default(maker):
    text, parameters = pydoc.render_doc(maker), inspect.signature(maker).parameters
    for name, value in vars(EnvOptions()).items():
        assert (parameters[name].default, f"  {name}: " in text) == (value, True)


def test_matches_and_runs_take_every_rule():
    assert set(RULE_NAMES) <= set(field_names(Setup)) & set(field_names(TrainConfig))


def test_the_manuals_table_is_up_to_date():
    page = option_table.PAGE.read_text()
    assert page == option_table.updated(page), "run: make reference"

import pytest

from gridwar_env.agents.load import load
from gridwar_env.learn.methods import make_learner
from gridwar_env.learn.ppo.learner import CRITIC_FIRST
from gridwar_env.learn.ppo.opponent_pool import League, Mix
from tests.evaluation.results import AGENTS
from tests.learn.runs import tiny
from tests.paths import FORMATS


def met(rivals):
    return {agent.name: weight for agent, weight in rivals.weights().items()}


def count(rivals, name, outcomes):
    for outcome in outcomes:
        rivals.count(name, outcome)


def snapshot():
    return load(FORMATS / "run-v1").weights


def test_a_curriculum_adds_the_next_agent_when_the_last_is_beaten_and_keeps_it():
    mix = Mix(tiny(mix=("random", "rush", "greedy")), promote_at=0.7)
    count(mix, "random", [1, -1] * 100)
    assert list(met(mix)) == ["random"]
    count(mix, "random", [1] * 200)
    assert list(met(mix)) == ["random", "rush"]
    count(mix, "rush", [1])
    count(mix, "random", [-1] * 500)
    assert list(met(mix)) == ["random", "rush"]


def test_without_a_curriculum_the_learner_meets_the_whole_mix():
    learner = make_learner(tiny(mix=("hold", "random", "rush"), num_envs=32, max_rounds=2))
    for _ in range(3):
        learner.update(0)
    assert all(rival.games for rival in learner.pool.members)


def test_a_finished_game_counts_for_the_opponent_that_played_it():
    learner = make_learner(tiny(mix=("hold", "greedy"), num_envs=64, max_rounds=30, size=2))
    for _ in range(3):
        learner.update(0)
    hold, greedy = learner.pool.members
    assert hold.score >= 0.5 > greedy.score + 0.2


def test_a_league_meets_more_often_those_that_it_loses_to():
    league = League(tiny("league", mix=("rush", "greedy")))
    count(league, "rush", [1] * 100)
    count(league, "greedy", [-1] * 100)
    assert met(league)["greedy"] > 20 * met(league)["rush"] > 0


def test_a_full_pool_drops_its_easiest_snapshot_and_survives_a_resume():
    league = League(tiny("league"))
    for steps in (0, 64, 128, 256):
        league.advance(steps, snapshot)
    count(league, "the snapshot of step 128", [1] * 5)
    count(league, "the snapshot of step 0", [-1] * 5)
    league.advance(384, snapshot)
    assert [name.split()[-1] for name in met(league)] == ["greedy", "0", "256", "384"]

    resumed = League(tiny("league"))
    resumed.restore(league.state(), snapshot())
    resumed.advance(400, snapshot)
    assert met(resumed) == pytest.approx(met(league))


def test_an_agent_named_twice_has_twice_the_share_and_does_not_skip_the_curriculum():
    mix = Mix(tiny(mix=("greedy", "rush", "greedy")), promote_at=0.9)
    count(mix, "greedy", [-1])
    assert met(mix) == {"greedy": 2}


def test_new_weights_do_not_build_a_rival_again():
    learner = make_learner(
        tiny("league", mix=(f"{AGENTS}:Wrapped",), max_rounds=2, snapshot_every=10**6)
    )
    learner.update(0)
    players = list(learner._env._simulator.opponents._mix)
    learner.update(0)
    assert list(learner._env._simulator.opponents._mix) == players


def test_a_run_that_starts_from_a_policy_first_trains_its_critic_alone():
    learner = make_learner(tiny(start_from=str(FORMATS / "run-v1")))
    unchanged = []
    for _ in range(CRITIC_FIRST + 1):
        learner.update(0)
        unchanged.append((learner.export().layers[0][0] == snapshot().layers[0][0]).all())
    assert unchanged == [True] * CRITIC_FIRST + [False]

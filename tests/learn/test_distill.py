from contextlib import closing

import numpy as np
import pytest
import torch

import gridwar_env as gw
from gridwar_env.agents.load import load
from gridwar_env.agents.neural.dense import pack
from gridwar_env.agents.neural.policy import choose_by_network
from gridwar_env.game.games import cells_of, grids_of, headers_of
from gridwar_env.learn.distill.labels import Positions, Search, label
from gridwar_env.learn.distill.leaves import Leaves
from gridwar_env.learn.distill.optimizer import _orthogonalised
from gridwar_env.learn.distill.self_play import SelfPlay
from gridwar_env.learn.distill.value import DISCOUNT, Moment, td_targets
from gridwar_env.learn.methods import make_learner
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.learn.train import train
from tests.boards import drawn, mid_game, mirrored, rebuilt
from tests.evaluation.results import with_ray
from tests.learn.runs import CONV, last_weights, tiny
from tests.paths import FORMATS

HOLD, UP, RIGHT, DOWN, LEFT = range(5)


def examples_of(game, **changes):
    config = tiny("distill", size=game.size, **changes)
    wanted = gw.observe(game)[1][None].astype(bool)
    positions = Positions(gw.GameBatch.of([game]), wanted, np.zeros(1, np.uint64))
    return label(Search(config, load("greedy"), None), positions)


def test_the_cut_of_a_supply_line_gets_the_best_label_from_either_seat():
    board = """
        x. o. o. o.
        x. x. x. o.
        x. [x3] o. o.
        x. x. x. x.
    """
    game = drawn(board, last=True)
    assert examples_of(game).labels[0].argmax() == RIGHT
    assert examples_of(mirrored(game)).labels == pytest.approx(examples_of(game).labels)


def test_a_playout_sees_the_reply_of_a_stack_within_its_radius_only():
    game = drawn("x. x. o. \n x. [x4] o3* \n x. x. o.")
    near, far = (examples_of(game, playout_radius=radius).labels[0] for radius in (1, 0))
    assert far[HOLD] == far[LEFT]
    assert near[HOLD] > near[LEFT]  # which leaves the cell to the enemy's stack


def test_labels_make_no_use_of_the_hidden_order():
    game = mid_game(3, 150)
    assert np.array_equal(*(examples_of(rebuilt(game, seed), worlds=4).labels for seed in (1, 2)))


def test_in_a_won_game_a_far_stack_is_told_to_advance():
    game = drawn("[x50] x. x. x. \n x. x. x. x. \n x. x. x. x. \n x. x. x. o.", last=True)
    labels = examples_of(game).labels[0]
    assert labels[RIGHT] == labels[DOWN] > labels[HOLD]


@pytest.mark.parametrize("observation", ["local", "board"])
def test_the_mirrored_example_is_that_of_the_board_upside_down(observation):
    game = mid_game(5, 120)
    row, col = game.active
    grids = game.owner[::-1], game.units[::-1]
    flipped = gw.Game.from_position(*grids, (7 - row, col), game.pending[::-1], game.round)
    examples = examples_of(game, observation=observation, playout_radius=0)
    expected = examples_of(flipped, observation=observation, playout_radius=0)
    for column, other in zip(examples, expected, strict=True):
        assert column[1].astype(float) == pytest.approx(other[0].astype(float), abs=2e-3)


def test_in_a_playout_a_policy_moves_as_it_does_as_an_agent():
    agent = gw.make_agent(FORMATS / "run-v1")
    for game in (mid_game(seed, 20 + seed, 4) for seed in range(10)):
        move = choose_by_network("local")(
            headers_of(game)[0], cells_of(game)[0], None, pack(load(agent).weights.layers)
        )
        assert move == agent.act(game).direction


def test_value_targets_follow_the_mover_and_stop_at_the_end_of_a_game():
    def moment(lead, sign, last):
        return Moment(
            Leaves(None, np.array([lead]), None, None), np.array([sign]), np.array([last])
        )

    moments = [moment(0.2, 1, False), moment(1.0, -1, True), moment(0.0, 1, False)]
    first, second = td_targets(moments, [np.array([each]) for each in (0.3, 1.0, 0.5)])
    assert (first, second) == pytest.approx((-(1 - DISCOUNT) - DISCOUNT, 1.0))


def test_muon_evens_out_the_singular_values():
    matrix = torch.randn(40, 8, generator=torch.manual_seed(0)) * torch.linspace(0.1, 3, 8)
    assert torch.linalg.svdvals(_orthogonalised(matrix)).tolist() == pytest.approx(
        [1] * 8, abs=0.35
    )


@with_ray
def test_any_number_of_threads_and_ray_give_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr("gridwar_env.learn.distill.labels.CELLS_IN_A_JOB", 100)
    ways = {"one": {}, "three": {"workers": 3}, "ray": {"ray": "local"}}
    for name, way in ways.items():
        train(tiny("distill", steps=256, **way), tmp_path / name)
    assert np.array_equal(last_weights(tmp_path / "one"), last_weights(tmp_path / "three"))
    assert np.array_equal(last_weights(tmp_path / "one"), last_weights(tmp_path / "ray"))


def test_a_run_that_starts_from_another_s_folder_takes_over_its_value_network(tmp_path):
    train(tiny("distill"), tmp_path)
    saved, _ = RunFolder(tmp_path).load_checkpoint()
    with closing(make_learner(tiny("distill", seed=1, start_from=str(tmp_path)))) as learner:
        state = learner.state()
    names = [name for name in saved if name.startswith("value/weights/")]
    assert {np.array_equal(state[name], saved[name]) for name in names} == {True}


@pytest.mark.parametrize("change", [CONV, {"fractions": (0.5, 1.0)}])
def test_a_policy_that_cannot_run_in_a_playout_is_refused(change):
    with pytest.raises(ValueError, match="Name a bot"):
        make_learner(tiny("distill", **change))


def test_one_game_at_a_time_learns_with_another_policy_in_the_playouts(tmp_path):
    config = tiny("distill", num_envs=1, steps=100, playout_policy=str(FORMATS / "run-v1"))
    assert train(config, tmp_path).steps >= 100
    assert RunFolder(tmp_path).load_checkpoint()[0]["steps"] > 0


def test_focus_draws_more_positions_at_the_front():
    def share_at_the_front(focus):
        agent = load(FORMATS / "run-v1")
        config = tiny("distill", size=8, num_envs=64, rollout_steps=100, focus=focus)
        batch = SelfPlay(config, np.random.default_rng(0)).play(agent.weights, agent)[0].games
        return (
            grids_of(batch, "front_distance")[np.arange(len(batch)), *batch.active.T] == 1
        ).mean()

    assert share_at_the_front(True) > share_at_the_front(False) + 0.15

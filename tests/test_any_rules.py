"""Rectangles, terrain, ranges and blind play, through everything that takes the rules."""

import json
import shutil

import gymnasium
import minari
import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.cli import main
from gridwar_env.learn.config_file import load_config
from tests.boards import WIDE_RANGES, drawn, snapshot
from tests.paths import FORMATS
from tests.sim.envs import KINDS, AnyEnv

RULES = {"size": (3, 6), "max_rounds": 6, "terrain": 0.4, "fog": "blind", **WIDE_RANGES}
FLAGS = [
    "--size",
    "3x6",
    "--max-rounds",
    "6",
    "--terrain",
    "0.4",
    "--fog",
    "blind",
    "--attacker-break",
    "0.3",
    "0.95",
    "--defender-break=0.1..0.9",
    "--defender-strength",
    "(0.25,4)",
    "--reinforcement",
    "0.1-10",
]
TINY_RUN = [
    "--hidden",
    "8",
    "--num-envs",
    "4",
    "--rollout-steps",
    "12",
    "--eval-games",
    "2",
    "--steps",
    "48",
    "--report",
]


@pytest.mark.parametrize("kind", KINDS)
def test_every_env_plays_the_seeds_own_game(kind):
    env, game = AnyEnv(kind, observation="planes", **RULES), gw.Game(seed=5, **RULES)
    assert env.reset(seed=5).shape[1:] == env.hold().shape[1:] == (17, 3, 6)
    assert (env.games[0].rules, env.games.terrain[0].tolist()) == (
        game.rules,
        game.terrain.tolist(),
    )
    assert env.env.state().shape[-3:] == (17, 3, 6)
    env.reset(seed=6)
    assert env.games[0].rules != game.rules


def test_the_game_in_play_has_its_drawn_rules():
    (env := gw.env(observation="planes", **RULES)).reset(seed=5)
    assert env.game.rules == gw.Game(seed=5, **RULES).rules


def test_orders_are_masked_by_each_games_mountains_in_each_players_frame():
    env = gw.parallel_env(map="x ^ o o\nx x x o", observation="planes", strict=True)
    seen, _ = env.reset(seed=0)
    left, right = (seen[agent]["action_mask"].reshape(2, 4, 5) for agent in env.agents)
    assert left[0, :2].tolist() == [[1, 0, 0, 1, 0], [1, 0, 0, 0, 0]]
    assert right[0, 1].tolist() == [1, 0, 0, 1, 1]
    while env.agents:
        orders = {a: env.action_space(a).sample(seen[a]["action_mask"]).reshape(2, 4) for a in seen}
        seen, *_, infos = env.step(orders)
        assert not any(info["illegal"] for info in infos.values())


def test_starts_keep_the_values_that_the_env_leaves_out_and_draw_the_others():
    starts = gw.GameBatch(4, seed=0, size=3, **WIDE_RANGES)
    (env := gw.BatchEnv(64, start=starts, attacker_break=(0.1, 0.2))).reset(seed=0)
    values = env.games.rule_values
    assert set(values["reinforcement"]) == set(starts.rule_values["reinforcement"])
    assert (len(set(values["attacker_break"])), values["attacker_break"].max() < 0.2) == (64, True)


def test_the_usual_start_after_one_with_terrain_has_none():
    env = gw.env(observation="planes")
    env.reset(options={"start": gw.Game(map="mountain_pass")})
    env.reset(seed=0)
    assert (env.game.terrain.any(), snapshot(env.game)) == (False, snapshot(gw.Game(seed=0)))


def test_flags_give_the_same_match_and_its_records_are_never_mixed(tmp_path, capsys):
    records, same = tmp_path / "games.jsonl", {"games": 4, **RULES}
    main(["match", *FLAGS, "greedy", "random", "--games", "4", "--records", str(records)])
    assert "3x6 with 6 rounds and fog blind and terrain 0.4" in " ".join(
        capsys.readouterr().out.split()
    )
    assert gw.match("greedy", "random", records=records, **same).new_games == 0
    for change in ({"size": (6, 3)}, {"terrain": 0.3}, {"fog": 1}, {"reinforcement": (0.1, 9)}):
        with pytest.raises(ValueError, match="need another place"):
            gw.match("greedy", "random", records=records, **same | change)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--reinforcement 1,5", "ambiguous"),
        ("--reinforcement x", "such as 0.5..0.9"),
        ("--size 6by12", "such as 6x12"),
    ],
)
def test_a_mistyped_flag_is_refused_with_the_cause(flags, cause, capsys):
    try:
        status = main(["match", "hold", "hold", *flags.split()])
    except SystemExit as stop:
        status = stop.code
    assert (status, cause in " ".join(capsys.readouterr().err.replace("│", "").split())) == (
        2,
        True,
    )


def test_the_published_games_count_under_their_own_rules_alone():
    result = gw.leaderboard({"random": "random"}, games=2, **RULES)
    assert (result.new_games, result.to_dict()["rules"]["size"]) == (2, (3, 6))


@pytest.mark.parametrize("source", [None, "train"])
def test_a_replay_holds_the_drawn_rules_and_the_terrain(source, tmp_path):
    options = {"observation": "planes", "map": source, **RULES}
    env = gymnasium.make("GridWar-v1", opponent="random", replays=tmp_path, **options)
    env.reset(seed=3)
    while not env.step(2)[2]:
        pass
    (file,), played = tmp_path.iterdir(), env.unwrapped.game
    end = gw.Replay.load(file).game()
    assert (snapshot(end), end.terrain.tolist()) == (snapshot(played), played.terrain.tolist())
    assert (end.rules.reinforcement, end.fog) == (played.rules.reinforcement, "blind")
    assert json.loads(file.read_text())["version"] == 3


def test_a_dataset_makes_its_env_again(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    gw.record_dataset("hills-v0", "greedy", games=1, observation="planes", **RULES)
    dataset = minari.load_dataset("hills-v0")
    (episode,), (about,) = dataset, dataset.storage.get_episode_metadata([0])
    first, _ = dataset.recover_environment().reset(seed=int(about["seed"]))
    assert np.array_equal(first, episode.observations[0])


@pytest.mark.parametrize(
    ("settings", "observation"),
    [
        ("--method ppo", "local-v1"),
        ("--method ppo --observation planes --network conv --channels 4", "planes"),
        pytest.param(
            "--method distill --workers 1 --batch-size 8", "local-v1", marks=pytest.mark.slow
        ),
    ],
)
def test_a_run_trains_under_them_and_its_policy_plays(settings, observation, tmp_path):
    assert main(["train", "--out", str(tmp_path), *FLAGS, *settings.split(), *TINY_RUN]) == 0
    config = load_config(tmp_path / "config.toml")
    assert (config.rules, config.observation) == (gw.GameBatch(1, **RULES)._rules, observation)
    assert gw.match(tmp_path, "random", games=2, size=(4, 3), terrain=0.2).games == 2


def test_a_policy_that_sees_the_board_refuses_terrain():
    with pytest.raises(ValueError, match="cannot show terrain"):
        gw.match(FORMATS / "run-v1-conv", "random", games=2, terrain=0.2)


def test_the_stored_samples_of_version_2_open(tmp_path):
    assert gw.Game(map=FORMATS / "map-v2.txt").terrain.tolist() == [[0, 3, 1, 0], [2, 0, 3, 2]]
    end = gw.Replay.load(FORMATS / "replay-v2.json").game()
    assert (end.over, end.shape, end.terrain.any()) == (True, (3, 6), True)
    records = shutil.copy(FORMATS / "records-v2.jsonl", tmp_path)
    assert gw.match(FORMATS / "run-v2", "greedy", games=2, records=records, **RULES).new_games == 0
    run = shutil.copytree(FORMATS / "run-v2", tmp_path / "run")
    assert main(["train", "--out", str(run), "--resume", "--steps", "96"]) == 0


def test_starts_that_differ_in_a_rule_each_keep_it_unless_it_is_given():
    starts = gw.GameBatch.of([gw.Game(3, fog=1), gw.Game(3, fog="blind")])
    (env := gw.BatchEnv(20, start=starts)).reset(seed=0)
    assert {game.fog for game in env.games} == {1, "blind"}
    assert gw.BatchEnv(2, start=starts, fog="blind").reset().observation[:, 2].max() == 0


def test_a_critics_state_is_the_same_under_any_fog():
    envs = [gw.env(size=2, observation="planes", fog=fog) for fog in (None, "blind")]
    for env in envs:
        env.reset(seed=0, options={"start": drawn("[x9] o1 \n x. o.")})
    assert envs[0].state()[12].any()
    assert np.array_equal(envs[0].state(), envs[1].state())


def test_a_config_takes_a_range_as_text_and_names_the_line_of_a_mistake(tmp_path):
    (file := tmp_path / "run.toml").write_text('size = "3x4"\nreinforcement = "1..2"\n')
    assert (load_config(file).size, load_config(file).reinforcement) == ((3, 4), (1, 2))
    file.write_text("size = 4\n\n# a note\nattacker_break = 1.5\n")
    with pytest.raises(ValueError, match=r"below 1, not 1.5 \(line 4\)"):
        load_config(file)

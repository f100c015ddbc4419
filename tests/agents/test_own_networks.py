"""`policy_agent`, `sb3.as_agent` and the logits of `load_policy`."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecEnvWrapper, VecNormalize

import gridwar_env as gw
from gridwar_env.sb3 import GridWarVecEnv, as_agent
from tests.evaluation.results import SMALL, outcome
from tests.paths import FORMATS


@pytest.fixture
def games():
    games = gw.GameBatch(60, 0, size=4)
    games.play_out("random", moves=20)
    return games


@pytest.mark.parametrize("sample", [False, True])
@pytest.mark.parametrize("source", ["ppo", str(FORMATS / "run-v1-conv")])
def test_a_policys_logits_make_the_agent_that_its_name_does(source, sample):
    policy, options = gw.load_policy(source), {"games": 10, **SMALL}
    agent = gw.policy_agent(policy.logits, policy.observation, policy.fractions, sample)
    expected = gw.match(f"{source}:sample={sample}", "greedy", **options)
    assert outcome(gw.match(agent, "greedy", **options)) == outcome(expected)


def test_a_torch_module_plays_with_its_current_weights_and_never_a_masked_action(games):
    agent = gw.policy_agent(network := torch.nn.Linear(232, 9).double(), fractions=(0.5, 1))
    observations, masks = games.observe("local", fractions=(0.5, 1))
    for _ in range(2):
        logits = network(torch.tensor(observations).double()).detach().numpy()
        expected = np.where(masks, logits, -np.inf).argmax(axis=1)
        assert (agent.act_batch(games, range(60)) == expected).all()
        network.reset_parameters()


class Moody(torch.nn.Linear):
    """It keeps its mode in its own way."""

    noise = 9

    def train(self, mode=True):
        self.noise = 9 * mode
        return super().train(mode)

    def forward(self, inputs):
        return super().forward(inputs) + self.noise * torch.randn(len(inputs), 5)

    def from_array(self, inputs):
        return self(torch.from_numpy(inputs))


@pytest.mark.parametrize("kind", ["plain", "own train", "method", "closure"])
def test_a_torch_module_plays_in_evaluation_mode_and_is_left_as_it_was(games, kind):
    layers = torch.nn.Linear(232, 5), torch.nn.BatchNorm1d(5), torch.nn.Dropout().eval()
    network = torch.nn.Sequential(*layers, torch.nn.Dropout()) if kind == "plain" else Moody(232, 5)

    def state():
        return [part.training for part in network.modules()], str(network.state_dict())

    functions = {
        "method": getattr(network, "from_array", None),
        "closure": lambda seen: network(torch.tensor(seen)),
    }
    before, agent = state(), gw.policy_agent(functions.get(kind, network))
    found = agent.act_batch(games, range(60))
    assert (state(), getattr(network, "noise", 9)) == (before, 9)
    observations, masks = games.observe("local")
    logits = network.eval()(torch.tensor(observations)).detach().numpy()
    assert (found == np.where(masks, logits, -np.inf).argmax(axis=1)).all()


@pytest.mark.parametrize("algorithm", [PPO, DQN])
@pytest.mark.parametrize("scales", [True, False])
def test_an_sb3_model_plays_as_under_its_normaliser_or_is_refused(
    algorithm, scales, games, tmp_path
):
    env = VecNormalize(GridWarVecEnv(4, observation="local", size=4), norm_obs=scales)
    options = {"buffer_size": 99} if algorithm is DQN else {"n_steps": 16, "n_epochs": 1}
    model = algorithm("MlpPolicy", env, seed=0, **options).learn(64)
    observations, _ = games.observe("local")
    expected, _ = model.predict(env.normalize_obs(observations), deterministic=True)
    assert (expected != model.predict(observations, deterministic=True)[0]).any() == scales
    model.save(path := tmp_path / "model.zip")
    for each in (model, algorithm.load(path, env), *[algorithm.load(path)] * (not scales)):
        assert (as_agent(each, "local").act_batch(games, range(60)) == expected).all()
    if scales:
        with pytest.raises(ValueError, match=r"VecNormalize\.load"):
            as_agent(algorithm.load(path), "local")


def test_an_sb3_model_under_another_wrapper_of_observations_is_refused():
    env = gymnasium.make("GridWarLocal-v0")
    model = PPO("MlpPolicy", gymnasium.wrappers.TransformObservation(env, abs, None))
    passing = {"reset": lambda self: None, "step_wait": lambda self: None}
    own = type("Own", (VecEnvWrapper,), passing | {"__module__": __name__})(
        GridWarVecEnv(2, observation="local")
    )
    for each in (model, PPO("MlpPolicy", VecNormalize(own))):
        with pytest.raises(ValueError, match=r"a wrapper may have changed .* gw\.Encoder"):
            as_agent(each, "local")


def test_an_encoder_gets_a_batch_even_for_one_game():
    encoder = gw.Encoder(
        lambda games, players: np.ones((len(games), 5)), gymnasium.spaces.Box(0, 1, (5,))
    )
    agent = gw.policy_agent(lambda seen: seen * [0, 0, 9, 0, 0], encoder)
    game = gw.Game.from_position([[0, 1], [0, 1]], np.ones((2, 2)), (0, 0))
    assert agent.act(game).direction == gw.Direction.RIGHT
    assert agent.explain(game)[gw.Direction.RIGHT] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda seen: seen[:, :4], r"the shape \(observations, 5\)"),
        (lambda seen: None, "an array of logits, not None"),
        (lambda seen: seen[:, :5] * np.nan, "NaN or infinite"),
        (lambda seen: seen[:, :5] - np.inf, "NaN or infinite"),
        (lambda seen: seen.logits, "raised AttributeError"),
    ],
)
def test_bad_logits_forfeit_a_match_and_stop_an_env(function, cause):
    assert gw.match(gw.policy_agent(function), "hold", games=2).endings["forfeit"] == 2
    with pytest.raises(ValueError, match=cause):
        gymnasium.make_vec("GridWar-v1", 16, opponent=gw.policy_agent(function)).reset(seed=0)


def test_a_logit_of_minus_infinity_rules_an_action_out(games):
    agent = gw.policy_agent(
        lambda seen: [[-np.inf, 0, -np.inf, 0, -np.inf]] * len(seen), sample=True
    )
    assert set(agent.act_batch(games, range(60))) == {1, 3}


@pytest.mark.parametrize("algorithm", [MaskablePPO, PPO, DQN])
def test_an_sb3_model_plays_as_it_predicts(algorithm, games):
    options = {"buffer_size": 1} if algorithm is DQN else {}
    model = algorithm("MlpPolicy", gymnasium.make("GridWarLocal-v0"), seed=0, **options)
    observations, masks = games.observe("local")
    masking = {"action_masks": masks} if algorithm is MaskablePPO else {}
    expected, _ = model.predict(observations, deterministic=True, **masking)
    model.policy.set_training_mode(True)
    assert (as_agent(model).act_batch(games, range(60)) == expected).all()
    assert model.policy.training
    with pytest.raises(ValueError, match=r"takes observations of shape \(232,\)"):
        gw.match(as_agent(model, "planes"), "hold")
    with pytest.raises(ValueError, match="pass the fractions"):
        as_agent(model, fractions=(0.5, 1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: as_agent(RecurrentPPO("MlpLstmPolicy", "GridWarLocal-v0")), "act_batch"),
        (lambda: gw.policy_agent("ppo"), "needs a function"),
        (lambda: gw.policy_agent(len, "locl"), "Did you mean 'local'"),
        (lambda: gw.match(torch.nn.Linear(232, 5), "hold"), r"pass gw.policy_agent\(network\)"),
        (lambda: gw.load_policy("greedy"), "has no network"),
        (lambda: gw.load_policy("os:abort"), "does not exist"),
        (lambda: gw.load_policy("champion-v1").logits([[0]]), "values and no logits"),
        (
            lambda: gw.load_policy("ppo").logits(np.zeros(232)),
            r"shape \(232,\), but in an array of shape \(232,\)",
        ),
        (lambda: gw.load_policy("ppo").logits("local"), "an array of observations"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*render_mode")
def test_a_mistake_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()

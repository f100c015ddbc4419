"""Gumbel AlphaZero with mctx, on 4x4. It needs the `jax` extra, optax and mctx.

python examples/jax_alphazero.py

Two things differ from AlphaZero for Go. A player often moves twice running, so a value changes
sign only when the mover does. And the next cell to act is chance, which the search draws from its
own key: a state holds no order of activation, so the search cannot see the true one.
"""

import itertools
import time
from typing import Any

import jax
import jax.numpy as jnp
import mctx
import optax
import tyro
from jax import Array
from pgx.experimental import auto_reset

import gridwar_env as gw
import gridwar_env.jax

RULES: dict[str, Any] = {"size": 4, "max_rounds": 12, "tiebreak": "territory"}
SIMULATIONS, ROLLOUT, MINIBATCHES = 8, 32, 16
LEARNING_RATE, LAMBDA = 2e-3, 0.9

Layers = list[tuple[Array, Array]]
env = gridwar_env.jax.make(observation="local", **RULES)
optimizer = optax.scale_by_adam()


def new_network(key: Array) -> Layers:
    shapes = list(itertools.pairwise((*env.observation_shape, 128, 64, env.num_actions + 1)))
    return [
        (jax.random.normal(each, shape) / (3 * shape[0]) ** 0.5, jnp.zeros(shape[1]))
        for each, shape in zip(jax.random.split(key, len(shapes)), shapes, strict=True)
    ]


def forward(layers: Layers, values: Array, masks: Array | bool = True) -> tuple[Array, Array]:
    """The logits, and the value for the mover."""
    for weight, bias in layers[:-1]:
        values = jax.nn.relu(values @ weight + bias)
    outputs = values @ layers[-1][0] + layers[-1][1]
    return jnp.where(masks, outputs[:, :-1], -1e9), jnp.tanh(outputs[:, -1])


def reward_and_discount(before: Any, after: Any) -> tuple[Array, Array]:
    """The mover's reward, and the factor that turns the next mover's value into the mover's."""
    reward = after.rewards[jnp.arange(len(after.rewards)), before.current_player]
    sign = jnp.where(after.current_player == before.current_player, 1.0, -1.0)
    return reward, sign * ~after.terminated


def search(layers: Layers, key: Array, states: Any, simulations: int = SIMULATIONS) -> Any:
    def expand(layers: Layers, key: Array, actions: Array, states: Any) -> tuple[Any, Any]:
        after = jax.vmap(env.step)(states, actions, jax.random.split(key, len(actions)))
        reward, discount = reward_and_discount(states, after)
        logits, value = forward(layers, after.observation, after.legal_action_mask)
        node = mctx.RecurrentFnOutput(
            reward=reward, discount=discount, prior_logits=logits, value=value * ~after.terminated
        )
        return node, after.replace(observation=states.observation)

    # `auto_reset` leaves the old game's `terminated` on a new game, which `step` would not move.
    states = states.replace(terminated=states.game.over)
    logits, value = forward(layers, states.observation, states.legal_action_mask)
    stored = states.replace(observation=states.observation[:, :0])  # the tree has no use for them
    root = mctx.RootFnOutput(prior_logits=logits, value=value, embedding=stored)
    return mctx.gumbel_muzero_policy(
        layers,
        key,
        root,
        expand,
        simulations,
        ~states.legal_action_mask,
        max_num_considered_actions=4,
    )


def loss(layers: Layers, batch: dict[str, Array]) -> Array:
    logits, value = forward(layers, batch["observation"], batch["mask"])
    return (
        optax.softmax_cross_entropy(logits, batch["policy"]) + 4 * (value - batch["return"]) ** 2
    ).mean()


def update(layers: Layers, moments: Any, states: Any, key: Array, rate: Array) -> tuple[Any, ...]:
    def play(states: Any, key: Array) -> tuple[Any, dict[str, Array]]:
        for_search, for_games = jax.random.split(key)
        found = search(layers, for_search, states)
        step = jax.vmap(auto_reset(env.step, env.init))
        after = step(states, found.action, jax.random.split(for_games, len(found.action)))
        reward, discount = reward_and_discount(states, after)
        return after, {
            "observation": states.observation,
            "mask": states.legal_action_mask,
            "policy": found.action_weights,
            "reward": reward,
            "discount": discount,
            "next_value": forward(layers, after.observation)[1],
        }

    def look_back(ahead: Array, step: dict[str, Array]) -> tuple[Array, Array]:
        """The λ-return, as a game's outcome alone is mostly luck."""
        found = step["reward"] + step["discount"] * (
            LAMBDA * ahead + (1 - LAMBDA) * step["next_value"]
        )
        return found, found

    def learn(both: tuple[Layers, Any], chosen: Array) -> tuple[Any, None]:
        gradient = jax.grad(loss)(both[0], jax.tree.map(lambda each: each[chosen], moves))
        steps, moments = optimizer.update(gradient, both[1])
        return (
            jax.tree.map(lambda weight, step: weight - rate * step, both[0], steps),
            moments,
        ), None

    key, for_play, for_order = jax.random.split(key, 3)
    states, moves = jax.lax.scan(play, states, jax.random.split(for_play, ROLLOUT))
    _, moves["return"] = jax.lax.scan(look_back, moves["next_value"][-1], moves, reverse=True)
    moves = jax.tree.map(lambda each: each.reshape(-1, *each.shape[2:]), moves)
    order = jax.random.permutation(for_order, len(moves["reward"])).reshape(MINIBATCHES, -1)
    (layers, moments), _ = jax.lax.scan(learn, (layers, moments), order)
    return layers, moments, states, key


class Searcher:
    """The search as an agent of the engine."""

    def __init__(self, layers: Layers, batch: int) -> None:
        self.layers, self.batch, self.key = layers, batch, jax.random.key(0)

    def act_batch(self, games: gw.GameBatch, env_ids: Any) -> Any:
        self.key, key = jax.random.split(self.key)
        padded = games[[place % len(games) for place in range(self.batch)]]  # one shape to compile
        return best_actions(self.layers, key, env.from_game(padded)).tolist()[: len(games)]


best_actions = jax.jit(lambda layers, key, states: search(layers, key, states).action)


def main(minutes: float = 3, envs: int = 256, games: int = 400, seed: int = 1) -> None:
    """Train, and then play matches in the engine.

    Args:
        minutes: How long to train.
        envs: The number of training games that run at once.
        games: The number of games in each final match.
        seed: The training seed.
    """
    key, for_network, for_games = jax.random.split(jax.random.key(seed), 3)
    layers = untrained = new_network(for_network)
    moments = optimizer.init(layers)
    states = jax.jit(jax.vmap(env.init))(jax.random.split(for_games, envs))
    compiled_update = jax.jit(update)
    began, used, updates = time.monotonic(), 0.0, 0
    while used < 1:
        results = compiled_update(layers, moments, states, key, LEARNING_RATE * (1 - used))
        layers, moments, states, key = jax.block_until_ready(results)
        used, updates = (time.monotonic() - began) / (60 * minutes), updates + 1
    print(f"Trained on {updates * envs * ROLLOUT:,} searched moves")

    opponents: dict[str, Any] = {
        "its untrained search": Searcher(untrained, games),
        "greedy": "greedy",
    }
    for name, opponent in opponents.items():
        result = gw.match(Searcher(layers, games), opponent, games=games, move_timeout=600, **RULES)
        low, high = result.score_interval
        print(f"Against {name}: {result.score:.1%} ({low:.1%} to {high:.1%})", *result.forfeits)


if __name__ == "__main__":
    tyro.cli(main)

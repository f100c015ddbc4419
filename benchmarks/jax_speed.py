"""The JAX env beside two of pgx's games, on one CPU core or on the accelerator that JAX finds."""

from typing import Any

import jax
import jax.numpy as jnp
import pgx
import pgx.experimental
import tyro
from timing import Subject, on_cores, steps_per_second

import gridwar_env.jax
from gridwar_env.tables import Table

OPENING_STEPS = 300  # so that the fronts are no longer straight


def random_legal(key: Any, masks: Any) -> Any:
    """One random number for each game, and one cheap pass over its mask.

    pgx's `act_randomly` draws a Gumbel number for each action, which charges Othello's 65 actions
    more than its step.
    """
    bits = jax.random.bits(key, (len(masks), 1)) + jnp.arange(masks.shape[1], dtype=jnp.uint32)
    for factor in (0x85EBCA6B, 0xC2B2AE35):  # MurmurHash3's finaliser
        bits = (bits ^ bits >> 16) * jnp.uint32(factor)
    # The action is in the low bits of its priority, so that `max` does for the slower `argmax`.
    priorities = bits >> 9 << 8 | jnp.uint32(2**31) | jnp.arange(masks.shape[1], dtype=jnp.uint32)
    return jnp.int32((priorities * masks).max(axis=1) & 255)


def pgx_loop(name: str, env: Any, games: int = 1024) -> Subject:
    """The choice of actions and the restart of finished games are compiled into the step."""
    step_each = jax.vmap(pgx.experimental.auto_reset(env.step, env.init))

    def step(state: Any, key: Any) -> tuple[Any, Any]:
        key, for_actions, for_games = jax.random.split(key, 3)
        actions = random_legal(for_actions, state.legal_action_mask)
        return step_each(state, actions, jax.random.split(for_games, games)), key

    compiled_step = jax.jit(
        step, donate_argnums=0, keep_unused=True
    )  # it reuses the state's memory
    key = jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, games))

    def run() -> int:
        nonlocal state, key
        state, key = compiled_step(state, key)
        jax.block_until_ready((state.observation, state.legal_action_mask))
        return games

    for _ in range(OPENING_STEPS):
        run()
    return Subject(name, run, state.observation[0].nbytes)


def main(games: int = 1024, seconds: float = 3) -> None:
    envs = {
        "GridWar": gridwar_env.jax.make(),
        "GridWar, `terrain=0.2`": gridwar_env.jax.make(terrain=0.2),
        "GridWar, `local-v1`": gridwar_env.jax.make(observation="local-v1"),
        "pgx Othello": pgx.make("othello"),
        "pgx Connect Four": pgx.make("connect_four"),
    }
    subjects = [pgx_loop(name, env, games) for name, env in envs.items()]
    rates = steps_per_second(subjects, seconds)
    rows = [
        (each.name, f"{rate:,.0f}", f"{rate / rates[-2]:.2f}×", f"{each.observation_bytes:,} B")
        for each, rate in zip(subjects, rates, strict=True)
    ]
    title = f"{games:,} games, {jax.devices()[0].device_kind}"
    print(
        Table((title, "Steps/s", "Ratio to Othello", "Observation"), rows)
        .markdown()
        .replace("\\`", "`")
    )


if __name__ == "__main__":
    with on_cores(1):
        tyro.cli(main)

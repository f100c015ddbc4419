"""`TeamEnv` and two other envs for teams. A decision is the action of an agent with a choice."""

import contextlib
import io
from typing import Any

import numpy as np
from timing import Subject

import gridwar_env as gw
from gridwar_env.checks import MissingExtraError

try:
    import jax
    from jax_speed import random_legal
    from magent2.environments import battle_v4

    with contextlib.redirect_stdout(io.StringIO()):
        from jaxmarl.environments.smax import SMAX, map_name_to_scenario
except ModuleNotFoundError as error:
    raise MissingExtraError(f"`make benchmark` installs the peers ({error})") from error

GAMES = 256


def team_env(name: str, opponent: str) -> Subject:
    """The opponent's moves take time, and do not count, as it gets no observations."""
    env, generator = gw.TeamEnv(GAMES, opponent=opponent), np.random.default_rng(0)
    step = env.reset(seed=0)

    def run() -> int:
        nonlocal step
        cells, actions = np.flatnonzero(step.has_choice), np.zeros(step.has_choice.shape, np.int64)
        masks = step.action_mask.reshape(-1, 5).take(cells, 0)
        actions.flat[cells] = (generator.random(masks.shape, np.float32) + masks).argmax(axis=1)
        step = env.step(actions)
        return len(cells)

    return Subject(name, run, step.observation[0, 0].nbytes)


def magent_battle(name: str) -> Subject:
    """Both armies' living agents count. Their actions have no mask."""
    env, generator = battle_v4.parallel_env(), np.random.default_rng(0)
    seen, _ = env.reset(seed=0)
    actions = env.action_space(env.agents[0]).n

    def run() -> int:
        if not env.agents:
            env.reset()
        chosen = generator.integers(actions, size=len(env.agents)).tolist()
        env.step(dict(zip(env.agents, chosen, strict=True)))
        return len(chosen)

    return Subject(name, run, seen[env.agents[0]].nbytes)


def smax(name: str, scenario: str) -> Subject:
    """Both sides' living units count. The choice of actions is compiled into the step."""
    env = SMAX(scenario=map_name_to_scenario(scenario))

    def step(state: Any, key: Any) -> Any:
        key, for_games, *keys = jax.random.split(key, 2 + env.num_agents)
        masks = jax.vmap(env.get_avail_actions)(state)
        actions = {a: random_legal(own, masks[a]) for a, own in zip(env.agents, keys, strict=True)}
        seen, after, *_ = jax.vmap(env.step)(jax.random.split(for_games, GAMES), state, actions)
        return after, key, {agent: seen[agent] for agent in env.agents}, state.unit_alive.sum()

    compiled_step, key = jax.jit(step), jax.random.PRNGKey(0)
    seen, state = jax.vmap(env.reset)(jax.random.split(key, GAMES))

    def run() -> int:
        nonlocal state, key
        state, key, _, alive = jax.block_until_ready(compiled_step(state, key))
        return int(alive)

    return Subject(name, run, seen[env.agents[0]][0].nbytes)

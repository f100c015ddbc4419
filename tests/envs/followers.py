"""Separate envs that play the seeds of a batched env, so that the two can be compared."""

import gymnasium


class Follower(gymnasium.Wrapper):
    def __init__(self, env, seeds):
        super().__init__(env)
        self._seeds = seeds

    def reset(self, *, seed=None, options=None):
        if seed in self._seeds:
            del self._seeds[: self._seeds.index(seed)]
        return self.env.reset(seed=self._seeds.pop(0), options=options)


def followers(batch, make):
    """A maker for each env of the batch. The batch must begin each game before its follower."""
    simulator, seeds = batch._simulator, [[] for _ in range(batch.num_envs)]
    start = simulator._start

    def noting(env_ids, own, positions):
        for env_id, seed in zip(env_ids, own.tolist(), strict=True):
            seeds[env_id].append(seed)
        start(env_ids, own, positions)

    simulator._start = noting
    return [lambda own=own: Follower(make(), own) for own in seeds]

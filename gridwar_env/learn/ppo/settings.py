"""The settings of PPO, against a mix of agents or in a league."""

from dataclasses import dataclass
from typing import Annotated, Any

from gridwar_env.checks import InputError, whole_number
from gridwar_env.learn.policy_settings import PolicySettings
from gridwar_env.learn.settings import MAX_AGENTS, MixSettings, Rate, Steps
from gridwar_env.options import Share, option, option_of
from gridwar_env.sim.options import VersusOptions


@dataclass(frozen=True, kw_only=True)
class OnPolicySettings(PolicySettings, MixSettings):
    learner = "gridwar_env.learn.ppo.learner:PPO"

    reward: str = option("shaped", "'shaped' or 'outcome'.")
    shaping: float = option_of(VersusOptions, "shaping")
    gamma: Share = option(0.98, "The discount per move.")
    gae_lambda: Share = option(0.8, "The decay of generalised advantage estimation.")
    clip_range: Rate = option(0.2, "How far one update may move an action's probability.")
    entropy_bonus: Share = option(0.01, "The weight of the entropy in the loss.")

    def env_options(self) -> dict[str, Any]:
        return super().env_options() | {"reward": self.reward, "shaping": self.shaping}

    def check(self) -> None:
        super().check()
        self._check_step(min(self.batch_size, self.rollout))
        if self.rollout % self.batch_size == 1:
            raise InputError(
                f"batch_size {self.batch_size} leaves a last batch of one move out of "
                f"{self.rollout}, whose advantage cannot be normalised"
            )


@dataclass(frozen=True, kw_only=True)
class PPOSettings(OnPolicySettings):
    method: str = option_of(PolicySettings, "method", default="ppo")
    promote_at: Share = option(
        0.0, "A curriculum: the mix's next agent joins at this score against the newest."
    )

    def check(self) -> None:
        super().check()
        if self.promote_at and len(self.mix) < 2:
            raise InputError("promote_at needs a mix of two agents or more")


@dataclass(frozen=True, kw_only=True)
class LeagueSettings(OnPolicySettings):
    method: str = option_of(PolicySettings, "method", default="league")
    snapshot_every: Steps = option(500_000, "Steps between the snapshots that join the pool.")
    pool_size: Annotated[int, whole_number, 1, MAX_AGENTS] = option(
        6, "The most snapshots in the pool. From a full pool, the weakest leaves."
    )

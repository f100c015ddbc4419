"""A user's own network as an agent."""

import inspect
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gridwar_env.agents.handle import Handle
from gridwar_env.agents.neural.logits import Network, network_agent
from gridwar_env.agents.user_code import name_of, object_version
from gridwar_env.checks import InputError, flag, shown
from gridwar_env.encoding.encoder import Encoder
from gridwar_env.encoding.observations import Observations, checked_name
from gridwar_env.game.actions import WHOLE_STACKS, checked_fractions

LogitsFunction = Callable[[Any], Any]
_switching = threading.RLock()  # held while a module is out of the mode that its user left it in


def policy_agent(
    function: LogitsFunction,
    observation: str | Encoder = "local",
    fractions: tuple[float, ...] = WHOLE_STACKS,
    sample: bool = False,
) -> Handle:
    """Make a batched agent from your network.

    Args:
        function: Takes a NumPy array of `n` observations, and returns logits in the shape
            `(n, 1 + 4 * len(fractions))`. A `torch.nn.Module` gets a tensor on its own device,
            and plays in evaluation mode, without gradients. Masked actions are never played.
        observation: The observation that the network was trained on.
        fractions: The shares of a stack that its actions send.
        sample: Draw each action from the softmax, instead of taking the best.

    Returns:
        An agent with `act` and `act_batch`, which uses the network's current weights.

    Raises:
        ValueError: For a wrong argument. Logits of the wrong shape, or with NaN, forfeit the game
            in a match, and raise this error elsewhere.

    Example:
        >>> forward = gw.policy_agent(lambda seen: np.tile([0, 0, 1, 0, 0], (len(seen), 1)))
        >>> gw.match(forward, "hold", games=2).wins
        2
    """
    if not callable(function):
        raise InputError(f"policy_agent needs a function of observations, not {shown(function)}")
    name = name_of(function)
    if modules := _modules_of(function):
        function = InEvaluation(modules, function, takes_tensors=modules[0] is function)
    return own_network(name, Network(function, observation, sample), fractions)


def own_network(name: str, network: Network, fractions: tuple[float, ...]) -> Handle:
    checked_name(network.observation)
    network = network._replace(sample=flag("sample", network.sample))
    more = {"fractions": checked_fractions(fractions), "is_known": False, "may_fail": True}
    return Handle(network_agent(name, object_version(name), network, **more))


def _modules_of(function: Any) -> list[Any]:
    """The torch modules that the function is, belongs to, or names itself."""
    if not (torch := sys.modules.get("torch")):
        return []
    owner = getattr(function, "__self__", function)
    named = [owner, *getattr(owner, "__dict__", {}).values(), *getattr(function, "args", ())]
    with suppress(TypeError, ValueError):  # it is no plain function, or names an unset variable
        found = inspect.getclosurevars(getattr(function, "func", function))
        named += [*found.nonlocals.values(), *found.globals.values()]
    return [each for each in named if isinstance(each, torch.nn.Module)]


class InEvaluation:
    """Calls `function` with its torch modules in evaluation mode, and then restores the mode."""

    def __init__(
        self, modules: list[Any], function: LogitsFunction, takes_tensors: bool = True
    ) -> None:
        torch = sys.modules["torch"]
        self._function, self._takes_tensors = function, takes_tensors
        self._weights = next(modules[0].parameters(), None)  # tracks the device and dtype
        self._parts = list(torch.nn.ModuleList(modules).modules())[1:]
        # `eval()` costs as much as a small batch, so where it only sets flags, they are set here.
        self._has_only_flags = all(
            type(part).train is torch.nn.Module.train and "training" in vars(part)
            for part in self._parts
        )

    def __call__(self, observations: Observations) -> Any:
        with _switching:
            if learning := [part for part in self._parts if part.training]:
                try:
                    self._switch(learning, False)
                    return self._run(observations)
                finally:
                    self._switch(learning, True)
        return self._run(observations)

    def _switch(self, learning: list[Any], mode: bool) -> None:
        if self._has_only_flags:
            for part in learning:
                vars(part)["training"] = mode
        else:
            for part in self._parts:  # from the top down, as `train` also sets the parts below
                part.train(mode and part in learning)

    def _run(self, inputs: Any) -> Any:
        if not self._takes_tensors:
            return self._function(inputs)
        torch, weights = sys.modules["torch"], self._weights
        inputs = torch.from_numpy(inputs)
        if weights is not None:
            inputs = inputs.to(weights if inputs.is_floating_point() else weights.device)
        with torch.inference_mode():
            return self._function(inputs)

"""Runs a model on the CPU, with onnxruntime."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import loky
import numpy as np
import onnxruntime

from gridwar_env.agents.onnx.model_file import Model
from gridwar_env.agents.user_code import AgentError
from gridwar_env.checks import InputError, one_line
from gridwar_env.encoding.observations import Observations

OUTPUT = "logits"  # the output to read. A model without it is read at its first output
_FATAL_ONLY = 4  # a log level: errors also arrive as exceptions


class Session:
    def __init__(self, name: str, model: Model) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Left to itself, it starts a thread for each of the machine's cores, and pins it there.
        share = os.environ.get("OMP_NUM_THREADS", "")
        wanted = int(share) if share.isdecimal() else 0
        options.intra_op_num_threads = min(wanted or loky.cpu_count(), loky.cpu_count())
        options.log_severity_level = _FATAL_ONLY
        options.add_session_config_entry("session.load_model_format", "ONNX")
        # Threads that spin would take the cores from the games and from other workers.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(
                model.content, options, ["CPUExecutionProvider"], enable_fallback=0
            )
            inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
            kinds, names = [(each.name, each.type) for each in inputs], [o.name for o in outputs]
        except Exception as error:  # its errors have no common class
            raise InputError(f"onnxruntime cannot load it: {one_line(str(error))}") from None
        if [kind for _, kind in kinds] != ["tensor(float)"] or not names:
            raise InputError(
                f"it must take one float32 input, the observations, and return logits, but it "
                f"takes {kinds} and returns {names}"
            )
        self.shape: list[int | None] = [n if isinstance(n, int) else None for n in inputs[0].shape]
        self._input, self._output = inputs[0].name, OUTPUT if OUTPUT in names else names[0]
        self._name, self._model = name, model

    def __reduce__(self) -> tuple[Any, ...]:
        return Session, (self._name, self._model)

    def run(self, observations: Observations, seconds: float | None = None) -> Any:
        """Run the model. A model with a loop is stopped after `seconds`."""
        try:
            return self._run(observations, seconds)
        except TimeoutError:
            raise AgentError(f"{self._name} took more than {seconds} s for a first move") from None
        except Exception as error:  # onnxruntime's errors have no common class
            raise AgentError(f"{self._name} failed to run: {one_line(str(error))}") from None

    def _run(self, observations: Observations, seconds: float | None) -> Any:
        if self.shape[:1] == [1] and len(observations) > 1:
            return np.concatenate([self._run(each[None], seconds) for each in observations])
        run = partial(self._session.run, [self._output], {self._input: observations})
        if not self._model.may_loop:
            return run()[0]
        # Ctrl-C and a move's timeout reach this thread only while it waits in Python.
        with ThreadPoolExecutor(1) as pool:
            options = onnxruntime.RunOptions()
            try:
                return pool.submit(run, options).result(seconds)[0]
            finally:
                options.terminate = True

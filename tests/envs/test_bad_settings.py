"""The walk of `tests/test_bad_arguments.py`, for the environments, which need an extra."""

import inspect

import numpy as np
import pytest

from tests.test_bad_arguments import LAYOUT, Call, faults_of

pytest.importorskip("gymnasium")

from minesweeper_np import envs
from minesweeper_np.envs.settings import EnvSettings

BOARDS = {"random": {"shape": (3, 4), "mines": 2}, "given": {"layouts": LAYOUT[None]}}
GOOD = {"step": {"action": 0, "actions": np.array([0])}, "reset": {}}


class EnvCall(Call):
    """The making of an environment, or one of its methods just after a reset."""

    def __init__(self, kind, board, method):
        self._kind, self._board, self._method = kind, board, method
        self.parameters = dict(inspect.signature(self._function()).parameters)
        if self.parameters.pop("others", None):
            self.parameters |= inspect.signature(EnvSettings).parameters
        good = GOOD[method] if method else board
        self.good = {key: value for key, value in good.items() if key in self.parameters}

    def _function(self):
        if self._method is None:
            return self._kind
        env = self._kind(**self._board)
        env.reset(seed=1)
        return getattr(env, self._method)


@pytest.mark.parametrize("method", [None, *GOOD])
@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("name", envs.__all__)
def test_bad_arguments_raise_a_minesweeper_error(name, board, method):
    call = EnvCall(getattr(envs, name), BOARDS[board], method)
    call()
    faults = [fault for key in call.parameters for fault in faults_of(call, key, None)]
    assert not any(faults), "\n".join(filter(None, faults))

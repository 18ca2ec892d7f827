"""Thousands of matches at once, as numpy arrays."""

import collections
import math
import weakref
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena import _native
from arena._errors import IllegalAction, MatchOver, SetupError
from arena._game import Seed, encoding_of, seed_text, set_up, whole_number

MAX_SIZE = 1 << 20
MAX_THREADS = 256


class Step(NamedTuple):
    """One row for each match. The arrays are new, and are the caller's to keep."""

    #: What the seat that must act sees: (size, observation_size).
    observations: NDArray[np.float32]
    #: The ids that it may play: (size, actions).
    masks: NDArray[np.bool_]
    #: Which seat that is: (size,).
    seats: NDArray[np.int64]
    #: What each seat has won by this step: (size, seats).
    rewards: NDArray[np.float32]
    #: Whether this step ended a match: (size,). The first three arrays are then of the next.
    done: NDArray[np.bool_]


class _ArrayPool:
    """Makes arrays in the memory of those that the caller has dropped.

    The allocator would hand such large blocks back to the system, and getting them again takes
    longer than the step that fills them.
    """

    def __init__(self, shape: tuple[int, int], dtype: type[np.generic]) -> None:
        self._shape = shape
        self._dtype = np.dtype(dtype)
        self._spare: collections.deque[bytearray] = collections.deque(maxlen=2)

    def take(self) -> NDArray[Any]:
        size = math.prod(self._shape) * self._dtype.itemsize
        memory = self._spare.pop() if self._spare else bytearray(size)
        # Every view of this array keeps it alive, so its memory comes back only after the last.
        array = np.frombuffer(memory, self._dtype)
        weakref.finalize(array, self._spare.append, memory)
        return array.reshape(self._shape)


class Batch:
    """`size` matches of `game`. Further keywords are its settings and its encoding's options.

    The caller moves for every seat. With `opponents`, a built-in bot's name, it has only seat
    `row % seats` of each row. The same `seed` and actions give the same steps on any `threads`.
    """

    def __init__(
        self,
        game: str,
        size: int,
        *,
        seats: int | None = None,
        seed: Seed | None = None,
        opponents: str | None = None,
        threads: int = 1,
        **settings: Any,
    ) -> None:
        size = whole_number("size", size, MAX_SIZE)
        threads = whole_number("threads", threads, MAX_THREADS)
        if not isinstance(opponents, str | None):
            raise SetupError(f"opponents is the name of one bot, not {opponents!r}")
        native_game = set_up(game, seats, settings)
        self.size = size
        self._has_begun = False
        self.encoding = encoding_of(native_game)
        self._observations = _ArrayPool((size, self.encoding.observation_size), np.float32)
        self._masks = _ArrayPool((size, len(self.encoding.actions)), np.bool_)
        self._batch = _native.Batch(native_game, size, seed_text(seed), opponents, threads)

    def reset(self) -> Step:
        """Starts a new match in every row."""
        step = self._new_step()
        self._batch.reset(step)
        self._has_begun = True
        return step

    def step(self, actions: ArrayLike) -> Step:
        """Plays one action id in each row. If any raises IllegalAction, none is played."""
        if not self._has_begun:
            raise MatchOver("no match has begun; call reset()")
        try:
            ids = np.asarray(actions)
        except ValueError as error:
            raise IllegalAction(f"actions is no array: {error}", "wrong_shape") from None
        if ids.shape != (self.size,):
            message = f"actions has one id for each match: shape {(self.size,)}, not {ids.shape}"
            raise IllegalAction(message, "wrong_shape")
        if ids.dtype.kind not in "iu":
            raise IllegalAction(f"action ids are whole numbers, not {ids.dtype}", "invalid_action")
        step = self._new_step()
        self._batch.step(np.ascontiguousarray(ids, np.int64), step)
        return step

    def _new_step(self) -> Step:
        return Step(
            observations=self._observations.take(),
            masks=self._masks.take(),
            seats=np.empty(self.size, np.int64),
            rewards=np.empty((self.size, self.encoding.seats), np.float32),
            done=np.zeros(self.size, np.bool_),
        )

    def __len__(self) -> int:
        return self.size

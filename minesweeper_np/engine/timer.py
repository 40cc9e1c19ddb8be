"""The game's stopwatch."""

from collections.abc import Callable

Clock = Callable[[], float]


class Timer:
    """Seconds on `clock` while it runs, on top of those it began with."""

    def __init__(self, clock: Clock, seconds: float = 0.0, running: bool = False) -> None:
        self.clock = clock
        self.running = running
        self._banked = seconds
        self._since = clock() if running else 0.0

    @property
    def seconds(self) -> float:
        return self._banked + (self.clock() - self._since) if self.running else self._banked

    def start(self) -> None:
        if not self.running:
            self.running, self._since = True, self.clock()

    def stop(self) -> None:
        self._banked, self.running = self.seconds, False

    def __reduce__(self) -> tuple[object, ...]:
        # A monotonic clock's readings mean nothing on another machine; only their differences do.
        return Timer, (self.clock, self.seconds, self.running)

    def __copy__(self) -> "Timer":
        twin = Timer(self.clock)
        vars(twin).update(vars(self))
        return twin

"""An executor that shows how a run is cut up."""

from concurrent.futures import Executor, Future


class AtOnce(Executor):
    """Plays each task as it is given, and lists them. With `workers=n`, a run has n chunks.

    It presses Ctrl-C in place of giving the result of task number `stop_at`.
    """

    def __init__(self, stop_at=None):
        self.tasks, self.stop_at = [], stop_at

    def submit(self, work, task):
        self.tasks.append(task)
        future = Future()
        if self.stop_at is not None and len(self.tasks) >= self.stop_at:
            future.set_exception(KeyboardInterrupt())
        else:
            future.set_result(work(task))
        return future


def in_chunks(count, stop_at=None):
    return {"executor": AtOnce(stop_at), "workers": count}

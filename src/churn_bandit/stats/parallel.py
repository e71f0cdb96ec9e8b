"""Uses every core, while sums still add up in one order whatever the machine's size."""

import threading
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from joblib import cpu_count
from threadpoolctl import ThreadpoolController, threadpool_limits


class _QuietSerialLibraries:
    """One BLAS thread, and no warning from learners that are stopped early on purpose.

    Both are settings of the whole process, so they hold from the first entry to the last exit.
    """

    def __init__(self) -> None:
        self._lock, self._entries, self._settings = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._entries:
                # A filter would not hold, since scikit-learn resets the filters from its threads.
                self._settings.enter_context(warnings.catch_warnings(record=True))
                self._settings.enter_context(threadpool_limits(1, "blas"))
            self._entries += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._entries -= 1
            if not self._entries:
                self._settings.close()


quiet_serial_libraries = _QuietSerialLibraries()


def in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    """Give each item one core."""
    pools = ThreadpoolController()

    def on_one_core(item: Item) -> Result:
        with pools.limit(limits=1, user_api="openmp"):  # OpenMP's limit is per thread.
            return work(item)

    with quiet_serial_libraries, ThreadPoolExecutor(cpu_count()) as executor:
        return list(executor.map(on_one_core, items))

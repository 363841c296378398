"""CPU-bound work runs on two threads: one for cheap requests and one for expensive requests.

A search therefore never queues behind a workbook, neither delays a single prediction, and a worker
holds the data of at most one expensive request in memory.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fibrecast.app.error_handlers import build_busy_error
from fibrecast.app.runtime.spool import MAX_MEMORY_BYTES, SpooledBody

MAX_QUEUED_TASKS = 256
# A cheap body has at most this many lines and JSON objects, and this many commas.
MAX_CHEAP_RECORDS = 500
MAX_CHEAP_VALUES = 5000
# ZIP (XLSX and ODS) and Compound File Binary (XLS).
WORKBOOK_SIGNATURES = b"PK", b"\xd0\xcf"


class BoundedExecutor:
    """One thread with a bounded FIFO queue."""

    def __init__(self, name: str) -> None:
        self._thread_pool = ThreadPoolExecutor(1, name)
        self._task_count = 0

    async def run_task[T](self, task: Callable[[], T]) -> T:
        """Return the result of `task`; raise a 503 error if the queue is full."""
        if self._task_count >= MAX_QUEUED_TASKS:
            raise build_busy_error(f"{MAX_QUEUED_TASKS} requests are queued")
        self._task_count += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread_pool, task)
        finally:
            self._task_count -= 1


class Executors:
    """A worker's two executors."""

    def __init__(self) -> None:
        self.cheap = BoundedExecutor("cheap-requests")
        self.expensive = BoundedExecutor("expensive-requests")

    def select_executor(self, body: SpooledBody) -> BoundedExecutor:
        """Choose by the number of records and values in `body`. A workbook hides both."""
        size = body.size + sum(map(len, body.form_fields.values()))
        if size > MAX_MEMORY_BYTES or (data := body.read_bytes()).startswith(WORKBOOK_SIGNATURES):
            return self.expensive
        record_count = max(data.count(b"\n"), data.count(b"\r")) + data.count(b"{")
        is_cheap = record_count <= MAX_CHEAP_RECORDS and data.count(b",") <= MAX_CHEAP_VALUES
        return self.cheap if is_cheap else self.expensive

"""The whole site in one process tree: web server, workers and chores."""

import gc
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path

import uvicorn
from django.conf import settings
from filelock import FileLock, Timeout

from webapp.asgi import application
from webapp.core.chores import on_duty, repeating
from webapp.core.storage import delete_discarded
from webapp.datasets.models import clear_drafts
from webapp.exchange.receiving import follow_settings
from webapp.exchange.watching import check_folders
from webapp.jobs.models import clear_old_jobs
from webapp.jobs.worker import working
from webapp.operation.tidying import tidy_daily
from webapp.streams.models import clear_expired
from webapp.studies.models import clear_waiting_instances
from webapp.uploads.intake import clear_abandoned, import_quiet_batches

CHORES: dict[Callable[[], object], float] = {
    import_quiet_batches: 1,
    follow_settings: 1,
    check_folders: 2,
    delete_discarded: 60,
    clear_expired: 600,
    clear_drafts: 600,
    **dict.fromkeys([clear_old_jobs, clear_abandoned, clear_waiting_instances, tidy_daily], 3600),
}
"""What the site does in the background, and how many seconds it rests in between."""


class Server(uvicorn.Server):
    """Owns the background work, since uvicorn ends the process by signal once it has shut down."""

    def __init__(
        self, queues: list[str], on_ready: Callable[[], None], certificate: Path | None
    ) -> None:
        config = uvicorn.Config(
            application,
            lifespan="off",
            log_config=None,
            access_log=False,  # DICOMweb puts patients' names in its URLs.
            ws_max_size=1 << 20,
            ws_per_message_deflate=False,
            timeout_keep_alive=30,
            timeout_graceful_shutdown=3,
            ssl_certfile=certificate,
        )
        super().__init__(config)
        self.queues, self.on_ready, self.background = queues, on_ready, ExitStack()
        # Now, since two threads that import pydicom at once can leave it half made.
        import_module(settings.ROOT_URLCONF)
        gc.freeze()  # Or each full collection would stop all requests to walk those imports.
        gc.enable()
        self.duty = FileLock(settings.DATA / "serve.lock", thread_local=False)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.background.enter_context(working(self.queues))
        self.background.enter_context(repeating({self._take_duty: 1}))
        self.on_ready()

    def _take_duty(self) -> None:
        """Of the web processes with one data folder, whichever holds its lock does the chores."""
        if not on_duty.is_set():
            with suppress(Timeout):
                self.background.enter_context(self.duty.acquire(blocking=False))
                on_duty.set()
                self.background.enter_context(repeating(CHORES))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        self.background.close()

"""Files in an S3 bucket."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cached_property
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage

from webapp.core.outages import Outage
from webapp.core.storage import CHUNK_BYTES, WHOLE


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        if isinstance(error, ClientError) and error.response["Error"]["Code"] == "NoSuchKey":
            raise FileNotFoundError from error
        raise Outage("The file store cannot be reached, or is full.") from error


class BucketStorage(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        config = Config(
            connect_timeout=3,
            retries={"total_max_attempts": 2},
            max_pool_connections=32,
            s3={"addressing_style": "path"},
            # Other makers' stores do not all know Amazon's newer checksums.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        # Smaller files stream in one request, and are not copied into memory in parts.
        options["transfer_config"] = TransferConfig(multipart_threshold=256 * CHUNK_BYTES)
        super().__init__(client_config=config, max_memory_size=8 * CHUNK_BYTES, **options)

    @cached_property
    def connection(self) -> Any:
        """One for all threads. Each request has a new thread, and making one takes 0.1 s."""
        return super().connection

    _open = _reachable()(S3Storage._open)
    _save = _reachable()(S3Storage._save)
    exists = _reachable()(S3Storage.exists)
    size = _reachable()(S3Storage.size)
    delete = _reachable()(S3Storage.delete)

    def chunks(self, name: str, start: int, size: int) -> Iterator[bytes]:
        """Only the bytes asked for. `open` would fetch the whole object."""
        part = {"Range": f"bytes={start}-{start + size - 1}"} if size != WHOLE else {}
        with _reachable():
            body = self.bucket.Object(self._normalize_name(name)).get(**part)["Body"]
            with closing(body):
                yield from body.iter_chunks(CHUNK_BYTES)

    def walk(self, folder: str = "") -> Iterator[tuple[str, datetime]]:
        root = f"{self.location}/".lstrip("/")
        with _reachable():
            for each in self.bucket.objects.filter(Prefix=root + (folder and f"{folder}/")):
                yield each.key.removeprefix(root), each.last_modified

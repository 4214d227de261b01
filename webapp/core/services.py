"""Django's settings for the database and the files, from the environment."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from inference.refusal import Refusal

DATABASE_FILE = "viscera.sqlite3"


def required(env: environ.Env, name: str, since: str) -> str:
    if not (value := str(env.str(name, ""))):
        raise Refusal(f"Set {name} too: {since}.")
    return value


def installed(package: str, setting: str) -> None:
    if find_spec(package) is None:
        raise Refusal(f'{setting} needs more packages. Run: pip install ".[hospital]"')


def sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            # FULL, because senders are told that what they sent is safe.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
            "PRAGMA secure_delete=ON",
        },
    }


def postgresql(env: environ.Env) -> dict[str, Any]:
    if urlsplit(env.str("DATABASE_URL")).scheme not in {"postgres", "postgresql"}:
        raise Refusal("DATABASE_URL must be like postgresql://user:password@host/database.")
    installed("psycopg_pool", "DATABASE_URL")
    given = env.db_url("DATABASE_URL")
    options = {
        "connect_timeout": 5,
        # So that a host which has vanished is noticed, and its transaction ended.
        "tcp_user_timeout": 10_000,
        "keepalives_idle": 5,
        "keepalives_interval": 2,
        "options": "-c tcp_user_timeout=10000 -c tcp_keepalives_idle=5 "
        "-c tcp_keepalives_interval=2 -c jit=off",
        # The pool's waits between tries double, so it must give up early and start afresh.
        "pool": {
            "min_size": 1,
            "max_size": env.int("VISCERA_DATABASE_CONNECTIONS", 16),
            "num_workers": 1,
            "max_idle": 30,
            "timeout": 5,
            "reconnect_timeout": 3,
        },
    }
    return {
        **given,
        "ENGINE": "webapp.core.postgresql",
        "OPTIONS": options | given.get("OPTIONS", {}),
    }


def file_storage(env: environ.Env, place: str) -> dict[str, Any]:
    if (url := urlsplit(place)).scheme != "s3":
        if not Path(place).is_absolute():
            raise Refusal("VISCERA_FILES must be a folder's whole path, or s3://bucket/prefix.")
        return {"BACKEND": "webapp.core.storage.DurableStorage", "OPTIONS": {"location": place}}
    installed("storages", "A bucket")
    # Without these, boto3 would ask Amazon, and a cloud's metadata service.
    since = "VISCERA_FILES names a bucket"
    options = {
        "bucket_name": url.netloc,
        "location": url.path.strip("/"),
        "endpoint_url": required(env, "AWS_ENDPOINT_URL", since),
        "access_key": required(env, "AWS_ACCESS_KEY_ID", since),
        "secret_key": required(env, "AWS_SECRET_ACCESS_KEY", since),
        "region_name": env.str("AWS_REGION", "us-east-1"),
    }
    return {"BACKEND": "webapp.core.s3.BucketStorage", "OPTIONS": options}


def port_range(env: environ.Env, name: str) -> range:
    """Port 0 is any that is free."""
    first, _, last = env.str(name, "0").partition("-")
    if (
        not f"{first}{last}".isdecimal()
        or not int(first or 1 << 16) <= int(last or first) < 1 << 16
    ):
        raise Refusal(f"{name} must be a range of ports, such as 50000-50099.")
    return range(int(first), int(last or first) + 1)

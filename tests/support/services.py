"""Real PostgreSQL, Redis and S3 servers, on loopback."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import pytest

from tests.support.teams import make_teams
from tests.support.waiting import answers, eventually, free_port

KEYS = {"AWS_ACCESS_KEY_ID": "tests", "AWS_SECRET_ACCESS_KEY": "a key for the tests"}


def program(name, *folders):
    if not (path := shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *folders]))):
        pytest.skip(f"needs {name}: see docs/development.md")
    return path


def bucket_of(environment):
    import boto3

    keys = {name.lower(): value for name, value in KEYS.items()}
    store = boto3.resource("s3", "us-east-1", endpoint_url=environment["AWS_ENDPOINT_URL"], **keys)
    return store.Bucket("viscera")


class Service:
    user, stop_signal = None, signal.SIGKILL

    def __init__(self):
        self.port, self.process = free_port(), None
        # Not pytest's, which another user could not enter.
        self.folder = Path(tempfile.mkdtemp(prefix="viscera-service-"))

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                list(map(str, self.command())),
                user=self.user,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        return self

    def wait(self):
        eventually(lambda: self.process.poll() is not None or self.ready())
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def ready(self):
        return answers(self.port)

    def kill(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def remove(self):
        if self.process:
            self.kill()
        shutil.rmtree(self.folder)


class PostgreSQL(Service):
    user = "postgres" if os.geteuid() == 0 else None
    stop_signal = signal.SIGQUIT
    """A crash, in which it still frees its shared memory."""

    def command(self):
        folders = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
        if not (self.folder / "data").exists():
            if self.user:
                shutil.chown(self.folder, self.user)
            options = "-D data -U viscera -A trust -E UTF8 --no-sync".split()
            run = {"user": self.user, "cwd": self.folder, "capture_output": True}
            subprocess.run([program("initdb", *folders), *options], check=True, **run)
        return [
            program("postgres", *folders),
            *f"-D data -h 127.0.0.1 -p {self.port} -k . -N 200".split(),
        ]

    def url(self, database="postgres"):
        return f"postgresql://viscera@127.0.0.1:{self.port}/{database}"

    def run(self, statement):
        import psycopg

        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def ready(self):
        import psycopg

        with suppress(psycopg.OperationalError):
            return self.run("SELECT 1") or True
        return False


class Redis(Service):
    def command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", self.port, "--save", ""]


class SeaweedFS(Service):
    def command(self):
        credentials = [dict(zip(("accessKey", "secretKey"), KEYS.values(), strict=True))]
        identity = {"name": "tests", "credentials": credentials, "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = "master", "volume", "filer"
        ports = [f"{part}.port" for part in parts] + [f"{p}.port.grpc" for p in (*parts, "s3")]
        return [
            program("weed", f"{sys.prefix}/seaweedfs/bin"),
            *"server -dir=. -ip=127.0.0.1 -s3 -s3.config=s3.json -s3.port.iceberg=0".split(),
            *"-master.telemetry=false -master.raftHashicorp -volume.minFreeSpace=1MiB".split(),
            *"-master.volumeSizeLimitMB=1000 -volume.max=30".split(),
            *(f"-{part}.localSocket={part}.sock" for part in ("s3", "filer")),
            *(f"-{name}={free_port()}" for name in ports),
            f"-s3.port={self.port}",
        ]

    @property
    def environment(self):
        return {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}", **KEYS}

    def ready(self):
        if not super().ready():
            return False
        bucket = bucket_of(self.environment)
        with suppress(bucket.meta.client.exceptions.ClientError):
            bucket.create()
        with suppress(bucket.meta.client.exceptions.ClientError):
            return bucket.put_object(Key="probe", Body=os.urandom(4096))
        return False


class Hospital:
    def __init__(self):
        self.postgresql, self.redis, self.s3 = self.services = PostgreSQL(), Redis(), SeaweedFS()
        self.numbers = itertools.count()

    def __enter__(self):
        try:
            for service in [each.start() for each in self.services[::-1]]:
                service.wait()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for service in self.services:
            service.remove()

    def new_site(self, empty=False):
        """The environment of a site with no files. Unless it is `empty`, it begins with teams."""
        name = f"site{next(self.numbers)}"
        self.postgresql.run(
            f"CREATE DATABASE {name} TEMPLATE {'template1' if empty else self.template}"
        )
        return self.environment(name)

    @cached_property
    def template(self):
        self.postgresql.run("CREATE DATABASE teams")
        make_teams(
            self.environment("teams")
            | {"VISCERA_URL": "http://localhost", "VISCERA_DATA": str(self.redis.folder)}
        )
        return "teams"

    def environment(self, name):
        return {
            "DATABASE_URL": self.postgresql.url(name),
            "REDIS_URL": f"redis://127.0.0.1:{self.redis.port}",
            "VISCERA_FILES": f"s3://viscera/{name}",
            "VISCERA_SECRET_KEY": os.urandom(32).hex(),
            **self.s3.environment,
        }


@pytest.fixture(scope="session")
def hospital():
    with Hospital() as services:
        yield services

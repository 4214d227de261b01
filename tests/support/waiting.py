import os
import socket
import time

PATIENCE_S = int(os.environ.get("VISCERA_TEST_PATIENCE_S", 120))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, patience_s=PATIENCE_S):
    """The first true value of `check`. The patience only keeps a broken run from hanging."""
    deadline = time.monotonic() + patience_s
    while not (value := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

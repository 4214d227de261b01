"""How a kind of job is run. The settings list the kinds."""

from dataclasses import dataclass

EVERYONE = "clinician", "annotator", "admin"


@dataclass(frozen=True)
class JobKind:
    queue: str
    handler: str
    """The dotted name of a function that takes a `Work`. Only the child process imports it."""

    roles: tuple[str, ...] = ("clinician",)
    """Who in the team sees it. With none, only whoever started it."""

    time_limit_s: float = 2 * 3600


@dataclass(frozen=True)
class Queue:
    at_once: int = 1
    """Jobs that one worker runs at a time."""

    niceness: int = 10
    keeps_child: bool = True
    """Warm for the next job. Otherwise it ends with each, to free all memory."""

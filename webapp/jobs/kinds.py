"""How a kind of job is run. The settings list the kinds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class JobKind:
    queue: str
    handler: str
    """The dotted name of a function that takes a `Work`. Only the child process imports it."""

    time_limit_s: float = 2 * 3600
    live: bool = False
    """Someone is watching: its process outranks the others, and ends with it to free all memory."""

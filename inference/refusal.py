"""The one error that is meant for users."""


class Refusal(Exception):
    """The input cannot be used. The message names the cause and, where there is one, the cure."""


def cut_short(name: str) -> Refusal:
    return Refusal(f"{name} is cut short or damaged. Copy or export it again.")

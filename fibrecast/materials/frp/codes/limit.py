"""The form of a limit, which the codes and the published rules on mean values share."""

from typing import TypedDict


class Limit(TypedDict):
    """One condition, such as `fl/f'c ≥ 0.08`, with the value of its left side."""

    name: str
    clause: str
    value: float
    passed: bool

"""Formatting that is particular to the training report."""

from fibrecast.core.document import MISSING, format_fixed, format_percent
from fibrecast.evaluation.metrics import BootstrapEstimate


def format_bootstrap_percent(fraction: BootstrapEstimate | None) -> str:
    """Format a bootstrapped fraction as `estimate% (lower to upper)`."""
    if fraction is None:
        return MISSING
    lower, upper = (format_fixed(100 * bound, 0) for bound in (fraction.lower, fraction.upper))
    return f"{format_percent(fraction.estimate, 0)} ({lower} to {upper})"


def capitalise_first(text: str) -> str:
    """Capitalise the first character only."""
    return text[:1].upper() + text[1:]

"""The list of figures, and how their numbers and tables are written."""

import math
from collections.abc import Callable, Iterable, Sequence

Figure = Callable[[], str]
FIGURES: dict[str, Figure] = {}


def figure(write: Figure) -> Figure:
    """A page shows the function's text between <!--its_name--> and <!--/-->."""
    FIGURES[write.__name__] = write
    return write


def number(value: float, digits: int = 3) -> str:
    """With that many significant digits, or as a whole number if that has more."""
    rounded = float(f"{value:.{digits}g}")
    decimals = digits - 1 - math.floor(math.log10(abs(rounded))) if rounded else 0
    return f"{value:.{max(decimals, 0)}f}".replace("-", "−")


def rough(value: float) -> str:
    return number(value, 2)


def ratio(value: float) -> str:
    return f"{value:.2f}" if value < 10 else number(value)


def share(value: float) -> str:
    return f"{value:.0%}"


def change(value: float) -> str:
    """Adding zero takes the minus from a value that rounds to it."""
    return f"{round(value, 3) + 0.0:+.1%}".replace("-", "−")


def span(values: Iterable[float], write: Callable[[float], str] = ratio) -> str:
    """From the least to the greatest."""
    ordered = sorted(values)
    low, high = write(ordered[0]), write(ordered[-1])
    return low if low == high else f"{low.removesuffix('%')} to {high}"


def pair(values: Iterable[float], write: Callable[[float], str] = number) -> str:
    return ", ".join(map(write, values))


def table(head: str, rows: Iterable[Sequence[object]]) -> str:
    """`head` has the columns' titles between bars."""
    lines = [f"| {head} |", "|" + "---|" * (head.count("|") + 1)]
    lines += ["| " + " | ".join(map(str, row)) + " |" for row in rows]
    return "\n" + "\n".join(lines) + "\n"

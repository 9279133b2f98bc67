"""The calendar's functions in FEEL. Each operand is an atom, or is in parentheses.

FEEL adds months as the mode `down` does. Its own count of months goes toward zero, and ours goes
down, so that is written out.
"""

DAY, MONTH = 'duration("P1D")', 'duration("P1M")'


def minutes_of(time: str) -> str:
    return f"({time}.hour * 60 + {time}.minute)"


def month_start(day: str) -> str:
    return f"date({day}.year, {day}.month, 1)"


def month_end(day: str) -> str:
    return f"({month_start(day)} + {MONTH} - {DAY})"


def add_months(day: str, months: str, mode: str) -> str:
    moved = f"({day} + {MONTH} * {months})"
    if mode == "down":
        return moved
    return f"(if {moved}.day < {day}.day then {moved} + {DAY} else {moved})"


def months_between(start: str, end: str, mode: str) -> str:
    months = f"(({end}.year - {start}.year) * 12 + {end}.month - {start}.month)"
    is_short = f"{end}.day < {start}.day"
    if mode == "down":
        is_short += f" and {end} < {month_end(end)}"
    return f"({months} - (if {is_short} then 1 else 0))"


def years_between(start: str, end: str, mode: str) -> str:
    return f"floor({months_between(start, end, mode)} / 12)"

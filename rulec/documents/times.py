"""The times of day in a text: `22:00`, `9.30 pm`, `noon` and `午後10時`."""

import re

from rulec.core.types import MINUTES_IN_A_DAY

_TIME = re.compile(
    r"""(?<![\dA-Za-z:.])(?:
      (?P<word>noon|midday|midnight)
    | (?:翌日?)?(?P<half>午[前後])?(?P<hour>\d\d?)
      (?: (?:[:.](?P<past>\d\d))?\ ?(?P<meridiem>[ap])\.?m\.?
        | :(?P<minute>\d\d)(?::00)?(?:\ ?(?:uhr|hrs|h))?
        | 時(?!間)(?:(?P<fun>\d\d?)分)?)
    )(?![\d:A-Za-z])""",
    re.VERBOSE | re.IGNORECASE,
)


def times_in(text: str) -> list[tuple[int, re.Match[str]]]:
    """Each as the minutes from midnight, with its match."""
    found = list(_TIME.finditer(text))
    # In `6:00–9:00 pm`, the first may be of either half of the day.
    if len({bool(each["meridiem"] or each["half"]) for each in found if not each["word"]}) > 1:
        return []
    return [(minutes, each) for each in found if (minutes := _minutes(each)) is not None]


def _minutes(found: re.Match[str]) -> int | None:
    if word := found["word"]:
        return 0 if word.lower() == "midnight" else MINUTES_IN_A_DAY // 2
    hour, minute = int(found["hour"]), int(found["past"] or found["minute"] or found["fun"] or 0)
    if half := found["meridiem"] or found["half"]:
        if hour > 12:
            return None
        hour = (hour % 12 if found["meridiem"] else hour) + 12 * (half.lower() in ("p", "午後"))
    minutes = 60 * hour + minute
    return minutes if minute < 60 and minutes <= MINUTES_IN_A_DAY else None

"""`rulec check` on a state machine with a row for every state and event."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from tools.bench.measure import Result, repeated, rulec, run_once

STATES, EVENTS = 50, 20
LAST = STATES - 1


def run(folder: Path) -> Iterator[Result]:
    rule = folder / "workflow.rule"
    rule.write_text(_rule_text())
    check = rulec("check", rule, "--format", "json")
    # With no finding at all: an undecided claim is only a warning.
    timed = repeated(lambda: run_once(check, expect=lambda findings: not findings))
    work = f"`rulec check`, a machine of {STATES} states and {EVENTS} events"
    yield Result(work, timed.seconds, goal=2)


def _rows() -> Iterator[str]:
    """Event 0 leads through every state to the last. No move leads back to the first."""
    random = Random(1)
    for state in range(STATES):
        for event in range(EVENTS):
            stays_on_course = event == 0 or state == LAST
            target = min(state + 1, LAST) if stays_on_course else random.randint(1, LAST)
            closes = str(target == LAST != state).lower()
            yield f"| state_{state} | event_{event} | state_{target} | {closes} |"


def _rule_text() -> str:
    rows = "\n".join(_rows())
    return f"""rule workflow v1
enum workflow_state = {" | ".join(f"state_{n}" for n in range(STATES))}
enum workflow_event = {" | ".join(f"event_{n}" for n in range(EVENTS))}

inputs
  state : workflow_state
  event : workflow_event

outputs
  new_state : workflow_state
  closes : bool

table transitions
| state | event | -> new_state | closes |
{rows}

machine flow over transitions
  carry state -> new_state
  initial state_0
  final state_{LAST}
  never state_0 after state_1
  once closes true
"""

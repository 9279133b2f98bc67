"""Limits a command's processor time, so that a busy host gives the verdict of an idle one."""

import signal
from collections.abc import Sequence

from rulec.toolchains import Completed, Environment

SECONDS = 60
"""For each harness."""
OUT_OF_MEMORY = "was killed, perhaps for lack of memory"
_SLOWEST_CLOCK = 20  # times the processor time


def run_limited(environment: Environment, command: Sequence[str], seconds: int) -> Completed:
    limited = ["sh", "-c", f'ulimit -c 0; ulimit -S -t {seconds}; exec "$@"', "sh", *command]
    done = environment.run(limited, timeout=seconds * _SLOWEST_CLOCK)._replace(argv=tuple(command))
    if done.status == 128 + signal.SIGXCPU:
        return done._replace(stopped=f"timed out after {seconds} s")
    if done.status == 128 + signal.SIGKILL and not done.stopped:
        return done._replace(stopped=OUT_OF_MEMORY)
    return done

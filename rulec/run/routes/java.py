"""The Java class, through its runner. Any lint warning fails the build."""

from collections.abc import Iterator

from rulec.run.route import Route
from rulec.toolchains import Completed, Environment

# Neither process lives long enough to repay the optimising compiler or a parallel collector.
_QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")
_STRICT = ("--release", "17", "-encoding", "UTF-8", "-Xlint:all", "-Werror")


def _build(alias: str, environment: Environment) -> Iterator[Completed]:
    from rulec.targets.java.words import class_name, runner_name

    sources = (f"{class_name(alias)}.java", f"{runner_name(alias)}.java")
    quick = (f"-J{option}" for option in _QUICK_START)
    yield environment.run(["javac", *quick, *_STRICT, "-proc:none", "-d", "classes", *sources])


def _run(alias: str, environment: Environment, lines: bytes) -> Completed:
    from rulec.targets.java.words import runner_name

    return environment.run(
        ["java", *_QUICK_START, "-cp", "classes", runner_name(alias)], stdin=lines
    )


ROUTE = Route("java", "runner", "java", _run, _build)

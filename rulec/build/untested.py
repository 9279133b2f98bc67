"""Finds the rules whose tests a run was asked for, and none of which it can run."""

from collections.abc import Iterable, Iterator

from rulec.build.discovery import RuleFile
from rulec.build.graph import EVERY_RULE, NIGHTLY, Graph

_TEST = "test"


class AskedTests:
    """A rule without targets has no tests to ask for, but a run may not ask for such rules only."""

    def __init__(self, graph: Graph, names: Iterable[str]) -> None:
        self._graph = graph
        self._not_run: dict[str, str] = {}  # why, by task
        self._asked = set(self._asked_by(names))

    def _asked_by(self, names: Iterable[str]) -> Iterator[tuple[RuleFile, str | None]]:
        """Each rule with one of its tests, or with None for all of them."""
        graph = self._graph
        for name in filter(graph.__contains__, names):
            if name in (EVERY_RULE, NIGHTLY, _TEST):
                yield from ((rule, None) for rule in graph.shard if not rule.is_shared)
            elif (rule := graph.whole_rules.get(name)) and not rule.is_shared:
                yield rule, None
            elif (task := graph.find(name)) and task.stage == _TEST:
                yield task.rule, name

    def cannot_run(self, task: str, reason: str) -> None:
        self._not_run[task] = reason

    def failures(self) -> dict[str, str]:
        """Why each task fails: the tests of each untested rule, or else a rule that has none."""
        return self._failures_of(rule for rule, _ in self._asked)

    def behind(self, names: Iterable[str]) -> list[str]:
        """The failures in the rules whose tests these tasks stand for."""
        return list(self._failures_of(rule for rule, _ in self._asked_by(names)))

    def _failures_of(self, rules: Iterable[RuleFile]) -> dict[str, str]:
        failures: dict[str, str] = {}
        suspects = {self._graph[task].rule for task in self._not_run}
        for rule in set(rules):
            if rule in suspects and (tests := self._tests_of(rule)) <= self._not_run.keys():
                problem = f"no test of {rule.path} can run"
                failures |= {test: f"{problem}: {self._not_run[test]}" for test in tests}
            elif not rule.targets and not self._asks_for_any_test():
                failures[f"{EVERY_RULE}:{rule.label}"] = f"{rule.path} has no target to test"
        return failures

    def _tests_of(self, rule: RuleFile) -> set[str]:
        tests = (task.name for task in self._graph.tasks_of(rule) if task.stage == _TEST)
        return {test for test in tests if {(rule, None), (rule, test)} & self._asked}

    def _asks_for_any_test(self) -> bool:
        """One shard may hold only rules without targets, so the others count too."""
        elsewhere = (rule for rule in self._graph.rules.values() if not rule.in_shard)
        return any(rule.targets for rule in (*(rule for rule, _ in self._asked), *elsewhere))

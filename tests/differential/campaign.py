"""One batch of seeds through every layer. A fault is recorded, and the rest goes on."""

import tempfile
import traceback
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from rulec.run import ROUTES
from rulec.targets import Declined
from tests.differential import batches
from tests.differential.fuzzing import FUZZERS
from tests.differential.rechecking import Recheckers
from tests.differential.samples import Sample, random_sample, rechecked
from tests.targets.harness import assert_may_decline, generate


class Fault(NamedTuple):
    name: str  # of the layer and the seed
    problem: str
    sample: Sample


class Log:
    def __init__(self):
        self.counts = Counter()
        self.faults = []
        self.words = set()  # of the rules that passed `check`
        self.subject = None  # what is being tried

    @contextmanager
    def trying(self, name, subject=None):
        self.subject = subject or Sample("", {})
        try:
            yield
        except Exception:
            self.faults.append(Fault(name, traceback.format_exc(), self.subject))


@contextmanager
def _scratch(session, lean):
    with ExitStack() as exits:
        folder = Path(exits.enter_context(tempfile.TemporaryDirectory()))
        place = exits.enter_context(session.environment(lean)) if lean else None
        yield folder, Recheckers(folder, place)


def passing_rules(seeds, session, lean, log):
    """By seed, each rule that passes `check` and the re-checkers, with its vectors."""
    passed = {}
    with _scratch(session, lean) as (folder, recheckers):
        for seed in seeds:
            with log.trying(f"rule-{seed}"):
                if found := random_sample(seed, folder, log):
                    prepared = rechecked(*found, recheckers, log)
                    if f"{prepared.rule.origin.alias}.jsonl" in prepared.vectors:
                        passed[seed] = found[0], prepared
                    else:
                        log.counts["with no call to answer, which `coverage` refuses"] += 1
    return passed


def take_route(passed, session, route_id, toolchain, log):
    route, batch, subjects = ROUTES[route_id], {}, {}
    for seed, (sample, prepared) in passed.items():
        with log.trying(name := f"rule-{seed}-{route_id}", sample):
            files = generate(prepared.rule, prepared.verdicts, route.target)
            if isinstance(files, Declined):
                assert_may_decline(route, prepared.rule)
                log.counts[f"declined by {route_id}"] += 1
            else:
                batch[prepared.rule.origin.alias] = prepared, dict(files)
                subjects[prepared.rule.origin.alias] = name, sample
    with log.trying(f"batch-{min(passed, default=0)}-{route_id}"):
        found = batches.faults(session, toolchain, route_id, batch)
        log.counts[f"agreed in {route_id}"] += len(batch) - len(found)
        for alias, problem in found.items():
            log.faults.append(Fault(subjects[alias][0], problem, subjects[alias][1]))


def run_rules(seeds, session, lean, routes):
    """`routes` has the toolchain of each route to take, by its id."""
    log = Log()
    passed = passing_rules(seeds, session, lean, log)
    for route_id, toolchain in routes.items():
        take_route(passed, session, route_id, toolchain, log)
    return log


def run_fuzzers(seeds, session, lean):
    log = Log()
    with _scratch(session, lean) as (_, recheckers):
        for seed in seeds:
            for fuzzer in FUZZERS:
                with log.trying(f"{fuzzer.__name__.replace('_', '-')}-{seed}"):
                    fuzzer(seed, recheckers, log)
    return log

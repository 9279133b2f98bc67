"""The long run of differential tests and fuzzers, which internals/testing.md describes."""

import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

import click

from rulec.front.syntax.words import RESERVED
from rulec.run import ROUTES
from rulec.toolchains import MODES, Resolver, Skip, open_session
from rulec.toolchains.building import build_image
from tests.differential.batches import ROUTE_IDS
from tests.differential.campaign import run_fuzzers, run_rules
from tests.targets.harness import write_files

BATCH = 90
LAYERS = ["lean", *ROUTE_IDS]


def _layers(context, option, names):
    return [click.Choice(LAYERS).convert(name, option, context) for name in names.split(",")]


def _batches(first, count):
    return [range(at, min(at + BATCH, first + count)) for at in range(first, first + count, BATCH)]


def _save(fault, folder):
    text = fault.sample.text.encode(errors="surrogateescape")
    problem = fault.problem.encode(errors="backslashreplace")
    files = {**fault.sample.beside, "main.rule": text, "problem.txt": problem}
    write_files(folder / fault.name / "rules", files)
    print(f"FAULT {folder / fault.name}", flush=True)


@click.command(context_settings={"show_default": True})
@click.option("--first", default=0, help="The first seed.")
@click.option("--rules", default=3000, help="How many random rules.")
@click.option("--fuzz", default=20_000, help="How many seeds for each fuzzer.")
@click.option("--only", default=",".join(LAYERS), callback=_layers, help="Which of these to run.")
@click.option("--toolchains", type=click.Choice(MODES), default="auto")
@click.option("--jobs", default=os.cpu_count(), help="How many processes.")
@click.option("--out", type=Path, default="build/.differential", help="Where faults are saved.")
def main(first, rules, fuzz, only, toolchains, jobs, out):
    resolver, found, skips = Resolver(toolchains), {}, []
    for name in only:
        toolchain = resolver.resolve(name if name == "lean" else ROUTES[name].toolchain)
        if isinstance(toolchain, Skip):
            skips.append(f"SKIPPED {name}: {toolchain.reason}")
        else:
            found[name] = toolchain
    for image in {toolchain.image for toolchain in found.values() if toolchain.needs_build}:
        build_image(image)
    lean = found.pop("lean", None)

    counts, faults, unused = Counter(), 0, set(RESERVED)
    with ProcessPoolExecutor(jobs) as pool, open_session() as session:
        try:
            work = [
                *(pool.submit(run_rules, s, session, lean, found) for s in _batches(first, rules)),
                *(pool.submit(run_fuzzers, s, session, lean) for s in _batches(first, fuzz)),
            ]
            for number, done in enumerate(as_completed(work), 1):
                log = done.result()
                counts.update(log.counts)
                unused -= log.words
                faults += len(log.faults)
                for fault in log.faults:
                    _save(fault, out)
                print(f"batch {number} of {len(work)}", file=sys.stderr)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    for what, count in counts.items():
        print(f"{count:7} {what}")
    if rules:
        print(f"reserved words that no passing rule used: {' '.join(sorted(unused)) or 'none'}")
    print(*skips, f"{faults} faults from seed {first} on", sep="\n")
    sys.exit(bool(faults or skips))


if __name__ == "__main__":
    main()

"""A run to be killed: `owner.py MODE` has a forked worker start PostgreSQL and then hang."""

import sys
from multiprocessing import get_context

from rulec.toolchains import Resolver, open_session


def work(session, toolchain):
    with session.environment(toolchain) as environment:
        print(session.folder, environment.folder, environment.postgres()["PGHOST"], flush=True)
        environment.run(["sh", "-c", "echo $$ > draft; mv draft hanging; exec sleep 600"])


with open_session() as session:
    toolchain = Resolver(sys.argv[1]).resolve("postgres")
    worker = get_context("fork").Process(target=work, args=(session, toolchain), daemon=True)
    worker.start()
    worker.join()

"""For the tests of Go, Java and Swift: rules to call, and programs that call them."""

from tests.targets.harness import checked, generate_together, toolchain_or_skip, write_files

BOX_FEE = """rule box_fee v1
enum box_size = small | big
inputs
  size   : box_size
  weight : mass[g] range >=1g <=30kg
outputs
  fee : money[円] round down(1円)
table base
      | size  | weight | -> fee |
      | small | -      | 300円  |
heavy | big   | >=500g | 500円  |
      | big   | <500g  | 400円  |
"""

BOX_FEE_RECORD = (
    '{"tag":"order:7","in":{"size":"big","weight":900},"observed":{"fee":500},'
    '"trace":[{"table":"base","row":2,"label":"heavy"}]}'
)
BOX_FEE_ENDING = ',"rule":{"name":"box_fee","version":"1","digest":""}}'
"""Without the digest."""


def renamed(alias):
    """The same rule, with the same types, under another alias."""
    return BOX_FEE.replace("rule box_fee", f"rule 箱({alias})")


def generated(target, *texts, runners=False):
    files = generate_together(map(checked, texts), target)
    return {path: code for path, code in files.items() if runners or "unner" not in path}


def printed(session, toolchain, files, *commands):
    """The lines that the last command prints. Every command must succeed."""
    with session.environment(toolchain_or_skip(toolchain)) as environment:
        write_files(environment.folder, files)
        for command in commands:
            done = environment.run(command)
            assert done.ok, done.describe()
    return done.stdout.decode().splitlines()

"""CBMC must keep the paths that leave a loop, whatever the shape that wasm2c gives it."""

import pytest

from rulec.modelcheck.cbmc import with_plain_back_edges
from tests.targets.harness import toolchain_or_skip

COUNTS_TO_TWO = """
unsigned any(void);
int main(void) {
  unsigned length = any(), count = 0, test;
  __CPROVER_assume(length == 1 || length == 2);
  var_L0:
    test = count > 1;
    if (test) {goto var_B1;}
    count++;
    test = count != length;
    if (test) {goto var_L0;}
    goto var_B2;
  var_B1:;
  __CPROVER_assume(0);
  var_B2:;
  __CPROVER_assert(count != 2, "never two");
}
"""


@pytest.mark.toolchain
def test_a_path_that_leaves_a_loop_before_a_certain_jump_is_kept(session):
    with session.environment(toolchain_or_skip("cbmc")) as environment:
        (environment.folder / "main.c").write_text(with_plain_back_edges(COUNTS_TO_TWO))
        done = environment.run(["cbmc", "main.c", "--unwind", "4", "--no-standard-checks"])
    assert b"never two: FAILURE" in done.stdout, done.describe()

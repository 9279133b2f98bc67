"""The files of the AWK target."""

from rulec.targets.awk.words import runner_name

from rulec.descriptors import KEYWORDS
from rulec.targets import File
from rulec.targets.naming import Conventions, Names
from rulec.targets.spelling import Spelling


class AwkSpelling(Spelling):
    COMMENT, TRUE, FALSE = "#", "1", "0"
    TRACE, FIRED = "{}", "fired_table = {table}; fired_row = {row}"

    def __init__(self, program):
        super().__init__(program, Names(program, Conventions(KEYWORDS["awk"])))

    def signatures(self, room=100):
        return [f"function {self.names.function}({', '.join(self.arguments)})"]


def files(program):
    spell = AwkSpelling(program)
    return [
        File(f"{program.alias}.awk", spell.page("awk/module.jinja")),
        File(runner_name(program.alias), spell.page("awk/runner.jinja"), "runner"),
    ]


def inventory(program):
    return {"module": f"{program.alias}.awk", "signature": AwkSpelling(program).signatures()[0]}

"""The files of the AWK target."""

from rulec.targets.awk.words import runner_name

from rulec.descriptors import KEYWORDS
from rulec.lower import without_functions
from rulec.targets import File
from rulec.targets.naming import Conventions, Names
from rulec.targets.spelling import Spelling


class AwkSpelling(Spelling):
    FOLDER = "awk"
    COMMENT, TRUE, FALSE = "#", "1", "0"
    TRACE, FIRED = "{}", "fired_table = {table}; fired_row = {row}"
    UNREACHABLE = "exit 1"

    def __init__(self, program):
        program = without_functions(program)
        names = Names(program, Conventions(KEYWORDS["awk"]))
        super().__init__(program, names, f"{program.alias}.awk")

    def files(self):
        return [
            File(self.module, self.page("module")),
            File(runner_name(self.program.alias), self.page("runner"), "runner"),
        ]

    def inventory(self):
        return {"module": self.module, "signature": self.signatures()[0]}

    def signatures(self, room=100):
        return [f"function {self.names.function}({', '.join(self.arguments)})"]

"""Lists the files of the Rust target."""

from rulec.core.codec import to_json
from rulec.targets import File
from rulec.targets.rust.proof import Harnesses
from rulec.targets.rust.reading import Reading
from rulec.targets.rust.spelling import RustSpelling


class RustTarget(RustSpelling):
    def files(self) -> list[File]:
        alias, proof = self.program.alias, Harnesses(self)
        return [
            self.file(f"{alias}.rs", "module.rs"),
            self.file(f"{alias}_runner.rs", "runner.rs", "runner", read=Reading(self)),
            self.file(f"{alias}_proof.rs", "proof.rs", "proof", proof=proof),
            File(f"{alias}_proof.json", to_json(proof.plan()) + b"\n", "proof"),
        ]

"""Runs the program and the rule side by side on one call of variables, and proves them equal.

The program leads. Each value that it declares is linked with the rule's, so the next one is proved
from operands that are free in their intervals. Each of its refusals must be the rule's first. A
loop is run on one element, from any state that meets an invariant, which proves every length.
"""

from collections.abc import Callable, Iterable
from functools import partial

from rulec.equivalence import terms as t
from rulec.equivalence.context import Context
from rulec.equivalence.document import Output, Step
from rulec.equivalence.execution import Execution
from rulec.equivalence.facts import Facts
from rulec.equivalence.forms import Form, Forms
from rulec.equivalence.hints import Hints
from rulec.equivalence.invariants import Invariant
from rulec.equivalence.links import TableLink, linked
from rulec.equivalence.meaning import Meaning, Refusal, Scope
from rulec.equivalence.operations import INT64_MAX
from rulec.equivalence.sides import Problem, Witness, as_sent, same_answer, same_trace
from rulec.equivalence.smt import Model
from rulec.equivalence.terms import Term
from rulec.equivalence.values import Undecided, Value
from rulec.lower import Program
from rulec.lower import operations as op
from rulec.lower import statements as st
from rulec.lower.ports import Result


class Proof(Execution):
    def __init__(
        self, problem: Problem, program: Program, is_traced: bool, replay: Callable[[Witness], None]
    ) -> None:
        """`replay` gets each call on which the sides may differ, with one element in each list."""
        super().__init__(program, problem.codes, is_traced)
        self._problem, self._program = problem, program
        self._certificate = certificate = problem.certificate
        self._replay, self._hints = replay, Hints(program, problem.codes)
        self._meaning = meaning = Meaning(certificate, problem.wording, problem.codes)
        meaning.link, meaning.walk = self._link, self._walk_unwritten
        self._declared = {"": certificate.inputs, **certificate.lists}
        self._given = {owner: problem.admitted(it) for owner, it in self._declared.items()}
        meaning.scopes = {owner: Scope(dict(values)) for owner, values in self._given.items()}

        new_context = partial(Context, meaning, waiting=self._hints, try_model=self._try_model)
        self._context = outer = new_context(Facts(problem.solver))
        self._contexts, self._indexes, lengths = {"": outer}, {}, {}
        for over in certificate.lists:
            longest = certificate.longest(over)
            longest = INT64_MAX if longest is None else longest
            lengths[over], self._indexes[over] = t.variable(0, longest), t.variable(0, longest - 1)
            self._contexts[over] = new_context(Facts(problem.solver, outer.facts), outer=outer)
            has_element = t.less(self._indexes[over], lengths[over])
            self._contexts[over].facts.add(has_element, is_refusal=True)
        self.lengths = lengths

        self._written = {it.source for it in program.body if isinstance(it, st.ForEach)}
        self._agenda = certificate.agenda[::-1]  # what is left of it; the last is next
        self._walked: set[int] = set()
        self._sets: list[Step] = []  # whose entries of the trace are yet to be compared
        self._over = ""  # the list of the loop at hand

    def open_claims(self) -> list[str]:
        """There are none if the two sides are equal."""
        program, context = self._program, self._context
        if any(map(_is_misplaced, program.body)):
            raise Undecided("a statement is on the wrong side of a loop")
        self.variables = as_sent(self._given[""], program.inputs)
        self._hints.latest.update(self.variables)
        context.refusals += self._meaning.of_constraints()
        self.block(program.constraints)
        self._settle()
        self._read_agenda()
        self.block(program.body)
        self._settle()
        if self._agenda:
            raise Undecided("the program's loops are not in the order of the rule's passes")
        for output, port in zip(self._certificate.outputs, program.outputs, strict=True):
            self._compare(output, port)
        if any(each.facts.is_vacuous() for each in self._contexts.values()):
            context.open.append("what the proof assumes holds of some call")
        return context.open

    def _try_model(self, model: Model) -> None:
        draw = self._problem.drawn
        drawn = {it: draw(self._declared[it], self._given[it], model) for it in self._declared}
        self._replay(Witness(drawn.pop(""), {over: [element] for over, element in drawn.items()}))

    def _link(self, name: str, value: Value) -> Value:
        context = self._contexts[self._certificate.owners.get(name, "")]
        return linked(name, value, self._hints, context, self.lengths)

    def _read_agenda(self) -> None:
        """Takes on the rule's steps, up to the next pass for which the program has a loop."""
        context, meaning = self._context, self._meaning
        while self._agenda:
            if isinstance(walk := self._agenda[-1], Step):
                self._expect([walk])
            else:
                steps = self._certificate.in_pass(walk)
                context.refusals += meaning.refusals_before(walk)
                for step in steps:
                    context.expect(step, [step.empty, step.exhausted])
                if walk in self._written:
                    return
                # That the pass refuses nothing is shown in its turn among the refusals.
                position = self._certificate.position[steps[-1]]
                context.refusals.append(Refusal(position, ("", ""), partial(self._unwritten, walk)))
                context.refusals += meaning.refusals_after(walk)
            self._agenda.pop()

    def _expect(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self._context.refusals += self._meaning.refusals(step)
            arms = (part for arm in step.arms for part in (arm.value, arm.key))
            self._context.expect(step, [step.expression, *arms])
            if step.kind == "spread":
                self._context.expect_spread(step)
            self._sets += [step] * (step.kind == "set" and self.is_traced)

    def _keep_promises(self) -> None:
        promises, self.promises = self.promises, []
        for claim, what in dict(promises).items():
            self._context.require(claim, what)

    def _settle(self) -> None:
        """At the end of a stretch of statements, both sides have refused and traced the same."""
        self._keep_promises()
        self._context.settle()
        theirs, sets, self.traces, self._sets = self.traces, self._sets, [], []
        for claim in same_trace(map(self._meaning.trace, sets), theirs):
            self._context.require(claim, "the trace is the rule's")

    def refuse(self, condition: Term, words: tuple[str, str]) -> None:
        self._keep_promises()
        self._context.refuse(condition, words)

    def declare(self, statement: st.Let | st.Choose, path: Term) -> None:
        super().declare(statement, path)
        self._declared_now(statement.destination)

    def _declared_now(self, variable: op.Variable) -> None:
        """Only its first name is linked at once. Another may be equal to it only past a guard."""
        self._hints.latest[variable] = self.variables[variable]
        for name in self._hints.names[variable][:1]:
            is_here = self._certificate.owners.get(name, "") == self._over
            if is_here and name in self._certificate.types and self._meaning.is_ready(name, ()):
                self._meaning.value(name)

    def decide(self, decide: st.Decide, path: Term) -> None:
        forms = list(Forms(self, decide).each(path, self.is_traced))
        step, link = self._certificate.step_of.get(f"@{decide.name}"), None
        failing: Form | None = forms[0]
        if step and path == 1 and self._certificate.owners.get(step.name, "") == self._over:
            link = TableLink(decide, step, self._meaning, self._hints, self._context)
            unproved = (it for it in forms if not link.holds(it, self.codes, self.is_traced))
            failing = next(unproved, None)
        if failing:
            self.promise_of(decide, failing, path)
        if failing and forms[1:]:  # the rest of the proof follows only one of them
            table = decide.members[0].name
            self._context.open.append(f"{table} is right in its {failing.name} form")
        self.take(decide, failing or forms[0], path)
        self._hints.latest.update((it, self.variables[it]) for it in decide.destinations)
        if link and not failing:
            link.join(forms[0], [self.variables[it] for it in decide.destinations])
        for variable in decide.destinations:
            self._declared_now(variable)

    def list_item(self, expr: op.ListItem, path: Term) -> Value:
        column = self.columns[expr.items]
        if column.over != self._over or len(column.items) != 1:
            raise Undecided(f"{expr.items.alias} is read outside a later loop over its list")
        is_own = t.equal(self.term(expr.position, path), self._indexes[column.over])
        self.promise(path, is_own, f"{expr.items.alias} is read at the element's own place")
        return column.items[0]

    def loop(self, loop: st.ForEach) -> None:
        passes, is_pass = self._certificate.passes, loop.source < len(self._certificate.passes)
        is_next = self._agenda[-1:] == [loop.source] * is_pass and not self._over
        if not is_next or (is_pass and passes[loop.source] != loop.over.name):
            raise Undecided("the program's loops are not in the order of the rule's passes")
        self._settle()
        self._walk(loop)
        if is_pass:
            self._agenda.pop()
            self._context.refusals += self._meaning.refusals_after(loop.source)
            self._read_agenda()

    def _unwritten(self, walk: int) -> Term:
        self._walk_unwritten(walk)
        return 0

    def _walk_unwritten(self, last: int) -> None:
        """A pass that the program has no loop for must come to what an empty loop does."""
        for walk in (walk for walk in range(last + 1) if walk not in self._walked):
            if walk in self._written or self._over:
                raise Undecided("a list's total is needed before the program has walked it")
            lists = {each.name: each for each in self._program.lists}
            self._walk(st.ForEach((), (), lists[self._certificate.passes[walk]], walk))

    def _walk(self, loop: st.ForEach) -> None:
        walk, over, meaning = loop.source, loop.over.name, self._meaning
        self._walked.add(walk)
        outer, context, index = self._context, self._contexts[over], self._indexes[over]
        invariant = Invariant(self._problem, self._hints, loop, self.variables)
        for claim, what in invariant.claims(self.variables, invariant.start, 0):
            outer.require(claim, what)

        saved = dict(self.variables), self.promises, self.traces, self._sets
        self._context, self._over = context, over
        self.promises, self.traces, self._sets = [], [], []
        states, known = invariant.suppose(self.variables, index)
        meaning.states |= states
        context.facts.add(t.all_of(known, t.negation(meaning.has_ended(walk, states))))
        fields = as_sent(self._given[over], loop.over.fields)
        self._hints.latest.update(fields)
        self.variables |= {field: fields[field] for field in loop.fields}
        self._expect(self._certificate.in_pass(walk))
        lengths = {name: len(column.items) for name, column in self.columns.items()}
        self.block(loop.body)
        context.assume()
        self._settle()
        after = {step: meaning.advance(step).state for step in states}
        for claim, what in invariant.claims(self.variables, after, t.plus(index, 1)):
            context.require(claim, what)
        ended = meaning.has_ended(walk, after)
        has_broken = t.negation(self.running)
        context.require(t.equal(has_broken, ended), f"the walk over {over} ends with the rule's")
        for name, column in self.columns.items():
            if len(column.items) > lengths[name] and (column.over != over or ended != 0):
                context.open.append(f"{name.alias} gets an item for each element")

        self.variables, self.promises, self.traces, self._sets = saved
        self._context, self._over, self.running = outer, "", 1
        length = self.lengths[over]
        walked = length if ended == 0 else t.variable(0, t.high(length))
        states, known = invariant.suppose(self.variables, walked)
        outer.facts.add(known)
        meaning.conclude(states, t.equal(length, 0))

    def _compare(self, output: Output, port: Result) -> None:
        if output.over:
            column = self.columns.get(port.column) if isinstance(port.column, op.Variable) else None
            if column is None or column.over != output.over or len(column.items) != 1:
                raise Undecided(f"{output.name} does not get one item for each element")
            sent = column.items
        else:
            sent = [self.value(each, 1) for each in port.values]
        ours = self._meaning.output(output)
        self._keep_promises()
        for claim in same_answer(output, ours, sent):
            self._contexts[output.over].require(claim, f"{output.name} is the rule's")


def _is_misplaced(statement: st.Statement) -> bool:
    """Lists are declared outside loops and filled inside them, so one item can stand for all."""
    inner = list(st.flattened([statement]))
    if isinstance(statement, st.ForEach):
        return any(isinstance(it, st.Let) and it.destination.type.is_list for it in inner)
    return any(isinstance(it, st.Append | st.Break) for it in inner)

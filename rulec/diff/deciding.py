"""Decides the ways of a case, by finding an example of each or refuting it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from rulec.core.expressions import Constant
from rulec.core.intervals import NoCall
from rulec.diff.cases import Case, Way
from rulec.diff.comparands import Comparand
from rulec.diff.guesses import Guesses
from rulec.diff.report import Example
from rulec.diff.rises import Rises, Structure
from rulec.diff.samples import Samples
from rulec.diff.value_numbering import Key
from rulec.evaluate import Call
from rulec.report.finding import Prose, say
from rulec.solve import Budget, Fact, Form, OverBudget, Point, Question, Unknown, facts

_FIRST_SAMPLES = 12
_FIRST_GUESSES = 50
_MOST_SAMPLES = 3000


class Decider:
    def __init__(self, structure: Structure) -> None:
        self._structure, self._queries = structure, structure.queries
        self._system, self.samples = structure.system, Samples(structure.queries)
        self.guesses = Guesses(structure.queries, self.samples)
        self._has_list = bool(self._queries.product.lists)

    def decide(self, case: Case, budget: Budget, every_way: bool = False) -> None:
        """Until the case has an example, or with `every_way`, one for each way that is left."""

        def waiting() -> list[Way]:
            is_done = case.examples and not every_way
            return [] if is_done else [way for way in case.ways if not case.is_shown(way)]

        def sample(count: int, share: float) -> None:
            if waiting() and not case.of_element:
                for seen in islice(
                    self.samples.within(case.rises.box, budget.part(budget.left * share)), count
                ):
                    case.adopt(filter(None, [seen]))
                    if not waiting():
                        break

        # Intervals say little about the difference of two long computations, so the solver may
        # miss a change that most calls show. Where only cells are in question, it is the quicker.
        sample(_FIRST_SAMPLES if any(way.sign for way in case.ways) else 1, 1 / 4)
        case.over_budget = False
        for at, way in enumerate(ways := waiting()):
            if case.is_shown(way) or not waiting():
                continue
            found = self.search(case, way, budget.part(budget.left / (len(ways) - at + 0.25)))
            if found is None:
                case.ways = [other for other in case.ways if other is not way]
            elif isinstance(found, Unknown):
                if not case.over_budget:
                    case.doubt, case.over_budget = self._doubt(way, found, case), found.over_budget
                sample(_MOST_SAMPLES, 1 / 2 / (len(ways) - at))
            elif all(found.calls != seen.calls for seen in case.examples):
                case.examples.append(found)

    def try_every_call(self, case: Case, budget: Budget) -> None:
        """Decides the case by the evaluator, if half the budget is enough for that.

        It settles what the solver is slow at, such as a calendar or a sum of quotients.
        """
        ends = [end.variable for each in case.comparands for end in (each.old, each.new)]
        calls = self.samples.every(case.rises.box, [*ends, *case.region.box], budget.left / 2)
        if calls is None:
            return
        with suppress(OverBudget):
            for seen in filter(None, (self._queries.replay(call, budget) for call in calls)):
                case.adopt([seen])
                # A failure may hide a change that other values of an unrelated input would show.
                if case.examples or any(it.failures for it in seen.outcomes.values()):
                    return
            case.ways = []

    def search(
        self,
        case: Case,
        way: Way,
        budget: Budget,
        also: Question = Question({}),  # noqa: B008 - it is never changed
        accept: Callable[[Example], bool] = lambda _: True,
    ) -> Example | Unknown | None:
        """None if it is proved that no call of the case differs in this way and meets `also`."""
        try:
            if smaller := self.smaller(case, way):
                ask = also.also(smaller.region, smaller.facts)
                if (answer := self._queries.ask(ask, budget.part(budget.left / 2))) is None:
                    return None
                for seen in self._candidates(case, ask, answer, budget):
                    shows = seen.changed.get(way.compared.name) == way.direction
                    if shows and case.region.holds(seen) and accept(seen):
                        return seen
            whole = self.within(case, way)
            ask = also.also(whole.region, whole.facts)
            if (answer := self._queries.ask(ask, budget.part(budget.left * 0.9))) is None:
                return None
            for seen in self._candidates(case, ask, answer, budget):
                if (case.of_element or case.region.fires(seen)) and accept(seen):
                    return seen
        except OverBudget:
            return Unknown(over_budget=True)
        except NoCall:
            return None
        return answer if isinstance(answer, Unknown) else Unknown(answer)

    def within(self, case: Case, way: Way) -> Question:
        """The way's question in the region, with what the structure says of the values there."""
        region, compared, form = case.region, way.compared, self._system.form
        ends = () if compared.constants(case.rises.keys) else (compared.old, compared.new)
        behind = self._structure.values.behind([*(e.variable for e in ends), *region.box])
        known = list(self.equalities(case.rises, behind))
        for pair in (pair for pair in self._structure.pairs if len(pair.sets) == 2):
            if all(not behind.isdisjoint(rows.columns.values()) for rows in pair.sets):
                for old, new, factor, (low, high) in case.rises.links(pair):
                    if case.rises.keys[old] != case.rises.keys[new]:
                        rise = form(new) - form(old) * factor
                        known += facts(rise, ">=", low) + facts(rise, "<=", high)
        return Question(region.box, known).also(way.question.region, way.question.facts)

    def rise(self, case: Case, compared: Comparand) -> Form:
        """New less old in the region. Unless a rounding comes last, what is shared is left out."""
        rise, formulas = compared.rise(self._system), self._structure.formulas
        ends = compared.old.variable, compared.new.variable
        if all(map(formulas.is_plain, ends)) and formulas.between(*ends).written == rise:
            return case.rises.remainder(formulas.between(*ends))
        return rise

    def equalities(self, rises: Rises, among: set[str]) -> Iterator[Fact]:
        """What the keys say, for the solver. It could not work that out across a product."""
        first: dict[Key, str] = {}
        for name, key in rises.keys.items():
            if name not in among or isinstance(key, Constant):
                continue
            numbering = self._system.numbering(name)
            if numbering.is_ordered and numbering.absent is not None:
                continue  # each variable has its own ordinal for absent
            if (other := first.setdefault(key, name)) != name:
                yield from facts(self._system.form(name), "=", self._system.form(other))

    def smaller(self, case: Case, way: Way) -> Question | None:
        """A weaker question without what the versions share, if that leaves out anything."""
        compared, region = way.compared, case.region
        if not (way.sign and compared.is_alike and way.limits):
            return None
        difference = self._structure.formulas.between(compared.old.variable, compared.new.variable)
        remainder = case.rises.remainder(difference)
        if remainder == compared.rise(self._system):
            return None
        agreeing = {rows.choice.variable for pair, _ in region.agreeing for rows in pair.sets}
        box = {name: runs for name, runs in region.box.items() if name not in agreeing}
        return Question(box, facts(remainder * way.sign, ">", 0))

    def _candidates(
        self, case: Case, ask: Question, answer: Point | Unknown, budget: Budget
    ) -> Iterator[Example]:
        """Calls on which the evaluator finds the versions to differ."""
        queries = self._queries
        point = answer.candidate if isinstance(answer, Unknown) else answer
        if point is None:
            return
        asks = [*queries.changing(ask), ask] if case.of_element else [ask]
        calls = self.calls_near(point, asks, case.region.over, budget)
        replayed = (queries.replay(call, budget) for call in calls)
        yield from (seen for seen in replayed if seen and seen.differs)

    def calls_near(
        self, point: Point, asks: Sequence[Question], over: str, budget: Budget
    ) -> Iterator[Call]:
        """Whole calls to try for a point, which has no lists. The solver is asked for some."""
        queries, solving = self._queries, budget.part(budget.left / 2)
        guesses = self.guesses.calls(point, over)
        solved = (
            layout.call(found)
            for layout in queries.layouts_with_lists(bool(over))
            for each in asks
            if isinstance(found := queries.ask(each, solving.part(solving.left / 3), layout), dict)
        )
        if not self._has_list:
            return iter([queries.layout.call(point)])
        return chain(islice(guesses, _FIRST_GUESSES), solved, guesses)

    def _doubt(self, way: Way, answer: Unknown, case: Case) -> Prose:
        if answer.over_budget:
            return say("the budget ran out, and a larger `--budget` may settle it")
        if case.of_element:
            return say(
                "`{name}` may change for an element, but no list was found that shows it",
                name=way.compared.name,
            )
        if self._has_list:
            return say("no list was found that shows a change, and none was ruled out")
        return say("it depends on a product of two values, or on `allocate`")

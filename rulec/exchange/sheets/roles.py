"""Which columns are tested, which answer and which are left out, where nobody has said."""

import re
from collections.abc import Iterable, Sequence

from rulec.documents.errors import Question, Refused
from rulec.documents.readings import CellReader
from rulec.exchange.sheets.codes import is_of_codes
from rulec.exchange.sheets.columns import ANYTHING, Column, named, tell_rows_apart
from rulec.exchange.sheets.context import Context
from rulec.exchange.sheets.shaping import pairs_among
from rulec.report.finding import Prose, say

LIMITS = re.compile(r"(?i)limit|threshold|ceiling|bracket|cut-?off|break|grenze|限度")
_MAY_BE_TESTED = re.compile(r"(?i)amount|total|income|salary|wage|value|betrag|金額|価格")
_IDENTIFIER = re.compile(r"(?i)id|#|no\.?|nr\.?|code|row|line|ref(?:erence)?|key")
_KEY = re.compile(r"(?i)(?<![a-z])(?:code|iso\d?|id|sku)(?![a-z])")
_DESCRIBES = re.compile(r"(?i)name|city|county|town|description")
_NAMES_A_PART = re.compile(r"(?i)(?:tax|levy|component|(?:sur)?charge|fee)(?:[ _]?(?:name|type))?")
_NAMES_A_BAND = re.compile(r"(?i)band|bracket|slab|stufe|tranche")
_WITHOUT_A_NUMBER = ("empty", "dash", "no_amount")


def settle_roles(columns: list[Column], context: Context, guesses: list[Prose]) -> list[Column]:
    """Gives the columns with the inputs first, then the outputs, and then the others."""
    options, read = context.options, context.read
    if options.is_settled:
        _ask_about_new(columns)
    if options.columns:
        chosen = [named(name.strip(), columns, "--columns") for name in options.columns.split(",")]
        others = [column for column in columns if column not in chosen]
        _give(others, "skip")
        columns = [*dict.fromkeys(chosen), *others]
    for column in (column for column in columns if not column.said.role):
        if column.kinds(read) <= {"empty", "any"}:
            column.settle(role="input", empty="empty-any")
        elif column.heading.is_notes and not options.columns:
            _leave_out([column], guesses)
        elif column.said.end or column.said.type.startswith(("code", "prefix", "digits")):
            column.settle(role="input")
    kept = [c for c in columns if c.said.role != "skip" and not is_idle(c, read)]
    if any(column.said.role == "output" for column in kept):
        _around_outputs(kept, read, guesses)
    elif any(not column.said.role for column in kept):
        first = _Guesser(context, guesses).guess(kept)
        columns = [*first, *(column for column in columns if column not in first)]
    return sorted(columns, key=lambda c: ("input", "output", "skip").index(c.said.role))


def is_idle(column: Column, read: CellReader) -> bool:
    """A tested column that accepts anything in every row."""
    open_kinds = ("empty",) if column.said.empty == "empty-label" else ANYTHING
    return column.said.role == "input" and column.kinds(read) <= set(open_kinds)


def _ask_about_new(columns: Sequence[Column]) -> None:
    grid = [f"{c.said.role},across" for c in columns if c.said.across][-1:]
    for column in (column for column in columns if not column.said.role):
        raise Question(
            f"the column below {column.top} was not there when the rule was drafted. What is it?",
            *map(column.flag, [*grid, "skip", "input", "output"]),
        )


def _give(columns: Iterable[Column], role: str, is_across: bool = False) -> None:
    for column in (column for column in columns if not column.said.role):
        column.settle(role=role, across="across" * is_across)


def _leave_out(columns: Iterable[Column], guesses: list[Prose]) -> None:
    for column in (column for column in columns if not column.said.role):
        column.settle(role="skip")
        guesses.append(say("the column below {cell} is left out; see `--column`.", cell=column.top))


def _around_outputs(columns: Sequence[Column], read: CellReader, guesses: list[Prose]) -> None:
    """The others are tested, but for those that the rows can be told apart without."""
    first = next(at for at, column in enumerate(columns) if column.said.role == "output")
    for at, column in enumerate(columns):
        is_a_test = (
            is_of_codes(column)
            or _states_a_band(column, read)
            or not tell_rows_apart(_inputs(columns))
        )
        if is_a_test or (at < first and not _is_a_price(column, read)):
            _give([column], "input")
        _leave_out([column], guesses)


def _inputs(columns: Iterable[Column]) -> list[Column]:
    return [column for column in columns if column.said.role == "input"]


def _states_a_band(column: Column, read: CellReader) -> bool:
    return bool(column.end) or column.kinds(read) - {*ANYTHING, "endless"} == {"band"}


def _holds_amounts(column: Column, read: CellReader) -> bool:
    if is_of_codes(column):
        return False
    readings = [each for each in column.readings(read) if each.kind not in _WITHOUT_A_NUMBER]
    amounts = sum(len(each.numbers) == 1 and not each.is_date for each in readings)
    return 2 * amounts > len(readings)  # so that one mistyped amount is reported as that


def _is_a_price(column: Column, read: CellReader) -> bool:
    """Or a rate. An order's total is money too, but may well be tested."""
    words = column.heading.words
    if column.end or LIMITS.search(words) or not _holds_amounts(column, read):
        return False
    is_an_answer = column.heading.is_an_answer or "rate" in column.dimensions(read)
    return is_an_answer and not _MAY_BE_TESTED.search(words)


class _Guesser:
    def __init__(self, context: Context, guesses: list[Prose]) -> None:
        self._options, self._read, self._guesses = context.options, context.read, guesses
        self._said: list[Column] = []  # the inputs that were not guessed

    def guess(self, columns: list[Column]) -> list[Column]:
        """Gives the outputs that are to come before the others."""
        options, read = self._options, self._read
        self._said = _inputs(columns)
        is_placed = bool(options.columns or options.outputs)
        if not is_placed and (self._side_by_side(columns) or self._answers_first(columns)):
            return []
        columns = [*_inputs(columns), *(column for column in columns if not column.said.role)]
        after = [] if is_placed else self._after_the_prices(columns)
        columns = [column for column in columns if column not in after]
        columns.sort(key=lambda column: column.said.role != "input")
        if (options.outputs or 1) >= len(columns):
            raise Refused(f"the table has {len(columns)} columns, which leaves none to test")
        count, is_grid = self._answers(columns)
        tested, answers = columns[:-count], columns[-count:]
        _give(answers, "output", is_grid)
        if not is_placed:
            self._drop_names(tested)
            self._ask_about_direction(tested, answers)
            self._ask_about_parts(tested, answers)
        _give(tested, "input")
        for column in after:
            is_plain = all(r.kind == "words" and not r.among for r in column.readings(read))
            if is_plain and not is_grid:
                _give([column], "output")
                guess = say("{cell} heads the answers; see `--column`.", cell=column.top)
                self._guesses.append(guess)
            _leave_out([column], self._guesses)
        return [] if is_grid or is_placed else [c for c in answers if _is_a_price(c, read)][:1]

    def _side_by_side(self, columns: Sequence[Column]) -> bool:
        """As in "2030 income | Rate | 2031 income | Rate"."""
        bands, answers = columns[::2], columns[1::2]
        if len(bands) < 2 or len(bands) != len(answers) or len({c.top.text for c in answers}) > 1:
            return False
        if not all(_states_a_band(column, self._read) for column in bands):
            return False
        _give(bands, "input", is_across=True)
        _give(answers, "output", is_across=True)
        self._guesses.append(say("each column from {cell} on is one case.", cell=bands[0].top))
        return True

    def _answers_first(self, columns: Sequence[Column]) -> bool:
        """As in "Rate | Single | Joint", with a band of income in each cell."""
        read, (answers, *banded) = self._read, columns
        pairs = pairs_among(banded, read)
        ends = {*pairs, *pairs.values()}
        if not banded or answers.said.role or answers.end or "band" in answers.kinds(read):
            return False
        is_ladder = (
            len(banded) == 1 and LIMITS.search(banded[0].top.text) and _is_a_price(answers, read)
        )
        if not (is_ladder or all(c in ends or self._is_of_bands(c) for c in banded)):
            return False
        _give([answers], "output")
        self._guesses.append(say("{cell} heads the answers; see `--column`.", cell=answers.top))
        first, *later = [column for column in banded if column not in pairs.values()]
        if not pairs:
            _give(banded, "input", is_across=bool(later))
            if later:
                self._guesses.append(say("each column from {cell} on is one case.", cell=first.top))
            return True
        tested = [first, *filter(None, [pairs.get(first)])]
        rest = [column for column in banded if column not in tested]
        if rest and tell_rows_apart(tested) and all(_holds_amounts(c, read) for c in rest):
            if any(column.dimensions(read) or column.heading.unread for column in rest):
                raise Question(
                    f"{first.top} alone tells the rows apart. Is {rest[0].top} tested too?",
                    *([w for c in rest for w in c.flag(role)] for role in ("input", "output")),
                )
            _give(rest, "output")
        _give(banded, "input")
        return True

    def _is_of_bands(self, column: Column) -> bool:
        kinds = column.kinds(self._read)
        return kinds == {"band"} or (bool(column.end) and not column.heading.is_an_answer)

    def _after_the_prices(self, columns: Sequence[Column]) -> list[Column]:
        """The columns that only describe a row. Those that it takes to find one become inputs."""
        read = self._read
        prices = [at for at, column in enumerate(columns) if _is_a_price(column, read)]
        if not prices:
            return []
        after = columns[prices[-1] + 1 :]
        if all(_holds_amounts(column, read) and not column.end for column in after):
            return []
        _give(pairs_among(after, read).keys() | pairs_among(after, read).values(), "input")
        for column in after:
            tested = [*columns[: prices[0]], *_inputs(after)]
            if is_of_codes(column) or _states_a_band(column, read) or not tell_rows_apart(tested):
                _give([column], "input")
        return [column for column in after if not column.said.role]

    def _answers(self, columns: Sequence[Column]) -> tuple[int, bool]:
        """How many columns on the right hold answers, and whether they are one grid."""
        options, read = self._options, self._read
        if options.outputs or options.no_heading:
            return options.outputs or 1, options.grid
        count = 0
        while count < len(columns) - 1 and self._may_answer(columns[-count - 1]):
            count += 1
        ends = {end for pair in pairs_among(columns, read).items() for end in pair}
        while count > 1 and (
            columns[-count].end
            or columns[-count] in ends
            or (LIMITS.search(columns[-count].top.text) and _is_a_price(columns[-1], read))
            or not tell_rows_apart(columns[:-count])
        ):
            count -= 1
        corner = columns[0].top.text
        if options.grid or (len(columns) > 2 and (not corner or "\\" in corner)):
            return (count if count > 1 else len(columns) - 1), True
        if count > 1 and self._is_one_grid(columns[-count:]):
            guess = say(
                "a two-way grid, with cases across from {cell}. `--outputs {count}` makes each "
                "of those columns an output.",
                cell=columns[-count].top,
                count=count,
            )
            self._guesses.append(guess)
            return count, True
        if count > 1:
            guess = say("the last {count} columns are outputs; see `--outputs`.", count=count)
            self._guesses.append(guess)
        return max(count, 1), False

    def _may_answer(self, column: Column) -> bool:
        return not column.said.role and _holds_amounts(column, self._read)

    def _is_one_grid(self, amounts: Sequence[Column]) -> bool:
        """ "Near | Far" are two cases, but "Quantity | Price" and "Fee | Tax" are not."""
        kinds = {(c.heading.measure, frozenset(c.dimensions(self._read))) for c in amounts}
        return len(kinds) == 1 and not any(column.heading.is_an_answer for column in amounts)

    def _ask_about_parts(self, tested: Sequence[Column], answers: Sequence[Column]) -> None:
        """A province may have a row for each of its taxes."""
        for column in (column for column in tested if _NAMES_A_PART.fullmatch(column.top.text)):
            others = [each for each in tested if each is not column and each.said.role != "skip"]
            is_open = others and column not in self._said and not self._options.policy
            if is_open and not tell_rows_apart(others) and _is_a_price(answers[0], self._read):
                raise Question(
                    f"some rows differ only below {column.top}. Do they add up, or is it tested?",
                    [*column.flag("skip"), "--policy", "sum"],
                    column.flag("input"),
                )

    def _ask_about_direction(self, tested: Sequence[Column], answers: Sequence[Column]) -> None:
        """Nothing but their order says that the last column's labels are the answers."""
        last = answers[-1]
        if last.heading.is_an_answer or last.kinds(self._read) - {*_WITHOUT_A_NUMBER} != {"words"}:
            return
        is_open = len(tested) == 1 and not self._said and not self._options.policy
        if is_open and not tell_rows_apart(tested) and tell_rows_apart([last]):
            raise Question(
                f"only {last.top} tells the rows apart. Which column has the answers?",
                *(column.flag("output") for column in (tested[0], last)),
            )
        self._guesses.append(say("{cell} heads the answers; see `--column`.", cell=last.top))

    def _drop_names(self, tested: Sequence[Column]) -> None:
        """Leaves out a column that only names what the others pick out. No caller passes both."""
        for column in tested:
            others = [each for each in tested if each is not column and each.said.role != "skip"]
            if others and tell_rows_apart(self._named_by(column, others)):
                _leave_out([column], self._guesses)

    def _named_by(self, column: Column, others: list[Column]) -> list[Column]:
        """A row's number may name all the others, "Basic rate" a band, and a city its postcode."""
        read, heading, is_unique = self._read, column.top.text, tell_rows_apart([column])
        if _IDENTIFIER.fullmatch(heading) and column.top.column < others[0].top.column:
            return others if is_unique else []
        if column.kinds(read) != {"words"} or is_of_codes(column) or _KEY.search(heading):
            return []
        keys = [each for each in others if is_of_codes(each) or _KEY.search(each.top.text)]
        if keys and _DESCRIBES.search(heading):
            return keys
        if not is_unique or len(column.cells) < 3 or any(map(is_of_codes, keys)):
            return []
        first, *more = others
        has_both_ends = pairs_among(others, read) or any(
            len(each.limits) == 2 for each in first.readings(read)
        )
        is_ladder = has_both_ends or (first.end and _NAMES_A_BAND.search(heading))
        return others if is_ladder and len(more) == len(pairs_among(others, read)) else keys

"""The section on a machine: its states, and the transitions that the prover finds."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from rulec.core.rule import Machine
from rulec.core.tables import RowId
from rulec.report.document import Arrow, Block, Box, Paragraph, Picture, grid
from rulec.report.finding import say
from rulec.report.inline import Text, joined, listed, listed_names, named
from rulec.review import phrases
from rulec.review.cells import condition, shown_rows
from rulec.review.context import Context
from rulec.review.sections.common import authors_note, drawn

_Moves = dict[tuple[str, str], dict[RowId, bool]]
"""By the states at both ends: the rows that make the move, and whether a case for each is known."""

_MOST_LABELS = 3


def states(context: Context) -> Iterator[Block]:
    if (machine := context.rule.machine) is None:
        return
    moves, state = _moves(context), partial(state_name, context)
    yield Paragraph(
        say(
            "A case starts in {initial}. After each step, `{later}` becomes the next `{now}`.",
            initial=state(machine.initial),
            later=machine.carry_out,
            now=machine.carry_in,
        )
    )
    if machine.held:
        held = listed_names(machine.held)
        yield Paragraph(say("These stay the same from step to step: {names}.", names=held))
    yield from authors_note(context.notes("machine"))
    yield drawn(_picture(context, machine, moves))
    legend = say("An arrow names the rows that make the move. Steps that stay put are not drawn.")
    yield Paragraph(legend, "quiet")
    transitions = (
        [state(start), state(end), listed(map(_making, sorted(rows.items())))]
        for (start, end), rows in moves.items()
    )
    yield grid([say("From state"), say("To state"), say("Made by")], transitions)


def state_name(context: Context, state: str) -> Text:
    assert context.rule.machine
    return phrases.value(state, context.types[context.rule.machine.carry_in], context.lexicon)


def _making(made: tuple[RowId, bool]) -> Text:
    name = phrases.row_name(made[0])
    return name if made[1] else say("{row} (neither shown nor ruled out)", row=name)


def _moves(context: Context) -> _Moves:
    moves: _Moves = defaultdict(dict)
    for move in context.checked.moves:
        rows = moves[move.start, move.destination]
        rows[move.row] = rows.get(move.row, False) or move.found is not None
    return moves


def _picture(context: Context, machine: Machine, moves: _Moves) -> Picture:
    order = _in_order_of_arrival(machine.initial, moves)
    boxes = []
    for state in order:
        is_final = state in machine.final
        roles = [say("start")] * (state == machine.initial) + [say("final")] * is_final
        lines = [state_name(context, state), *[listed(roles)] * bool(roles)]
        boxes.append(Box(lines, "final" if is_final else "initial" if roles else "state"))
    conditions = _conditions(context, machine)
    arrows = []
    for (start, end), rows in moves.items():
        if start != end:
            labels = [conditions[row] for row in sorted(rows)]
            labels[_MOST_LABELS:] = ["…"] * (len(labels) > _MOST_LABELS)
            arrows.append(Arrow(order[start], order[end], labels, not any(rows.values())))
    return Picture(say("States"), boxes, arrows)


def _in_order_of_arrival(initial: str, moves: _Moves) -> dict[str, int]:
    """Numbers the states so that only a move that closes a cycle leads to an earlier one."""
    leaving = defaultdict(list)
    for start, end in moves:
        leaving[start].append(end)
    finished, seen, path = [], {initial}, [(initial, iter(leaving[initial]))]
    while path:
        ends = path[-1][1]
        if (fresh := next((end for end in ends if end not in seen), None)) is None:
            finished.append(path.pop()[0])
        else:
            seen.add(fresh)
            path.append((fresh, iter(leaving[fresh])))
    return {state: at for at, state in enumerate(reversed(finished))}


def _conditions(context: Context, machine: Machine) -> dict[RowId, Text]:
    """Each row's number, and what it asks of a call apart from the state."""
    origin, labels = context.rule.origin, dict[RowId, Text]()
    group = next(g for g in context.written.sets if any(t.name == machine.table for t in g.tables))
    for table in group.tables:
        for row in shown_rows(table, origin):
            parts = []
            for name, tested in zip(table.inputs, row.cells, strict=True):
                if name != machine.carry_in and tested.text != "-":
                    test = condition(tested, type_ := context.types[name], context.lexicon)
                    parts.append(test if type_.kind == "enum" else joined([named(name), test], " "))
            number = f"{table.name} {row.number}" if len(group.tables) > 1 else str(row.number)
            labels[RowId(table.name, row.number)] = joined([f"({number})", listed(parts)], " ")
    return labels

// Prepares a definition set for cuts.js. Its cells cut each column of numbers, just before a level or
// just after it, and then test a number by its zone: how many of those cuts lie below it.

/** For each kind of cell, makes its test. */
const CELLS = {
  any: () => () => true,
  starts_with: (prefixes) => (text) => text !== null && prefixes.some((prefix) => text.startsWith(prefix)),
  bounds(bounds, cutAt) {
    const sides = bounds.map(([op, level]) => ({ cut: cutAt(level, op === "<=" || op === ">"), isAbove: op[0] === ">" }));
    return (zone) => zone !== null && sides.every(({ cut, isAbove }) => (zone > cut.rank) === isAbove);
  },
  in(members, cutAt) {
    const equals = (level) => CELLS.bounds([[">=", level], ["<=", level]], cutAt);
    const tests = members.map(([kind, value = null]) => (kind === "number" ? equals(value) : (key) => key === value));
    return (key) => tests.some((test) => test(key));
  },
  not(members, cutAt) {
    const isMember = CELLS.in(members, cutAt);
    return (key) => !isMember(key);
  },
};

/** A set's rows in the order in which they are tried, and the cuts of each column in rising order. */
function indexed({ tables }) {
  const names = [...new Set(tables.flatMap((table) => table.inputs))];
  const found = names.map(() => ({}));
  const testOf = ([kind, parts], at) => {
    const cutAt = (level, isAfter) => (found[at][[level, isAfter]] ??= { level: fractionOf(level), isAfter });
    return { at, accepts: CELLS[kind](parts, cutAt) };
  };
  const rows = tables.toReversed().flatMap(({ name, inputs, rows }) =>
    rows.map(([cells, outputs], place) => {
      const tests = cells.map((cell, at) => testOf(cell, names.indexOf(inputs[at])));
      return { table: name, place, tests, outputs };
    }));
  const cuts = found.map((each) => Object.values(each).sort((a, b) => order(a.level, b.level) || a.isAfter - b.isAfter));
  cuts.forEach((column) => column.forEach((cut, rank) => Object.assign(cut, { rank })));
  return { names, cuts, rows };
}

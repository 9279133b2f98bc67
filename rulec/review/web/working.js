// Fills in the plan of the working, as rulec/working/filling.py does. Every sentence, and every
// test that chooses one, comes with the plan.

const plan = data.working;
const stepGiving = new Map(plan.steps);
const writtenRows = new Map(plan.rows.map(([name, table, numbers]) => [name, { table, numbers }]));
const MOST_DECIMALS = 63;

/** As `spell_answer` writes a number. */
function spelledNumber({ kind, unit = "", factor }, exact) {
  const [top, bottom] = product(exact, fractionOf(factor));
  let places = 0;
  while (places <= MOST_DECIMALS && 10n ** BigInt(places) % bottom) {
    places++;
  }
  const isExact = places <= MOST_DECIMALS;
  const hasCents = kind === "money" && (places > 0 || factor !== "1");
  places = isExact ? Math.max(places, hasCents ? 2 : 0) : plan.decimals;
  const digits = String(((top < 0n ? -top : top) * 10n ** BigInt(places)) / bottom).padStart(places + 1, "0");
  const figure = places ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits;
  return `${top < 0n ? "-" : ""}${figure}${isExact ? "" : "…"}${unit}`;
}

/** As in rulec/report/display.py. */
function harmless(text) {
  const named = (it) => `<U+${it.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`;
  return text.replace(new RegExp(plan.unsafe, "g"), (it) => (it === "\t" ? "    " : named(it)));
}

function spelled(slot, value) {
  if (typeof value === "string") {
    return harmless(slot.kind === "string" || plan.quoted.includes(value) ? `"${value}"` : value);
  }
  if (!(value instanceof Affine)) {
    return String(value ?? "none");
  }
  const isText = ["date", "time", "digits"].includes(slot.kind);
  return isText ? entryOf(slot, floorOf(value.centre)) : spelledNumber(slot, value.centre);
}

class Filler {
  lines = []; // each its depth and its text
  seen = new Set();
  shown = []; // the names in the step that is being filled in, each with its element's number

  constructor(given) {
    this.run = new Run(data.versions.current, 0n, 0n);
    const { values: outer, lists } = this.run.call(given);
    const fired = new Map(this.run.fired.map(([, values]) => [values, []]));
    this.run.fired.forEach(([row, values]) => fired.get(values).push(row));
    const scope = (values, item) => {
      const rows = [...new Set([outer, values])].flatMap((each) => fired.get(each) ?? []);
      return { values: new Map([...outer, ...values, ["#item", exactly(`${item}`)]]), item, rows };
    };
    this.scopes = new Map([...lists].map(([over, elements]) => [over, elements.map((it, at) => scope(it, at + 1))]));
    this.scopes.set("", [scope(outer, 0)]);
  }

  /** Adds the steps that this one rests on, and then itself. */
  step(position, scope) {
    if (this.seen.has(`${position} ${scope.item}`)) {
      return;
    }
    this.seen.add(`${position} ${scope.item}`);
    const { parts, reads } = plan.pool[position];
    const shown = (this.shown = [[reads, scope.item]]);
    const lines = this.parts(parts, scope);
    for (const [name, item] of shown.filter(([name]) => stepGiving.has(name))) {
      const { over } = plan.pool[stepGiving.get(name)];
      this.step(stepGiving.get(name), this.scopes.get(over)[over ? item - 1 : 0]);
    }
    this.lines.push(...lines);
  }

  parts(positions, scope) {
    return positions.flatMap((position) => {
      const [kind, first, second, third, fourth] = plan.pool[position];
      switch (kind) {
        case "line":
          return [[first, this.text(second, scope)]];
        case "when":
          return this.parts(this.run.value(first, scope.values) ? second : third, scope);
        case "rows":
          return this.rowsFired(first, scope).flatMap((row) =>
            this.parts(second[row], { ...scope, values: new Map([...scope.values, ["#row", exactly(`${row}`)]]) }));
        default: {
          const passing = this.scopes.get(first).filter(({ values }) => this.run.value(second, values));
          return passing.length ? passing.flatMap((inner) => this.parts(third, inner)) : this.parts(fourth, scope);
        }
      }
    });
  }

  rowsFired(table, { rows }) {
    const own = rows.map((row) => [writtenRows.get(row.table), row.place]).filter(([it]) => it.table === table);
    return own.map(([it, place]) => it.numbers[place]).filter(Boolean).sort((a, b) => a - b);
  }

  text(text, scope) {
    if (typeof text === "string") {
      return text;
    }
    if (typeof text === "number") {
      const slot = plan.pool[text];
      this.shown.push([slot.name, scope.item]);
      const values = slot.expressions.map((expression) => this.run.value(expression, scope.values));
      const items = values.filter((value) => !slot.isList || value !== null);
      return items.map((value) => spelled(slot, value)).join(", ") || "empty";
    }
    const [kind, first, second, third] = text;
    if (kind === "if") {
      return this.text(this.run.value(first, scope.values) ? second : third, scope);
    }
    return filled(first, Object.fromEntries(Object.entries(second).map(([key, it]) => [key, this.text(it, scope)])));
  }
}

/** A heading and a list within a list, for a call that is answered. */
function workingOf(given) {
  const filler = new Filler(given);
  for (const position of plan.answers) {
    filler.scopes.get(plan.pool[position].over).forEach((scope) => filler.step(position, scope));
  }
  const open = [make("ul")];
  for (const [depth, text] of filler.lines) {
    open[depth] ??= open[depth - 1].lastChild.appendChild(make("ul"));
    open.length = depth + 1;
    open[depth].append(make("li", {}, make("span", {}, text)));
  }
  return [make("h3", {}, words.working), open[0]];
}

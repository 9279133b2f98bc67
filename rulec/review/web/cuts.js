// Where a rule's answer breaks or bends across one input. The rule comes in the notation of
// internals/certificate.md, and its items are run on a whole interval of that input at once. The interval
// is split wherever a test could go both ways. No answer is taken from here: the plot asks the
// generated code at each end. On an interval of one value, it gives the figures of the working.

const MOST_INTERVALS = 50_000;
const MOST_OPERATIONS = 600_000; // over all intervals: the calendar takes hundreds for each
const MOST_REFINED = 6_000; // split only to make the line straight, which a sawtooth never is
const FINENESS = fraction(400n); // a straight line may stray by 1/400 of the plot's height
const FEW_STEPS = fraction(20n);

const REFUSED = Symbol("refused");
const SPLIT = Symbol("split");
const RELATIONS = { "<": [-1], "<=": [-1, 0], "=": [0], ">=": [0, 1], ">": [1] };

const exactly = (text) => new Affine(fractionOf(text));

/** One run of the rule, for every wire value of the plotted input from `low` to `high`. */
class Run {
  splitAfter = null; // the first value that is known to deserve a split
  bends = []; // where a `min`, a `max` or an `if` changes sides, and the ends of a staircase of few steps
  lastSplit = null; // where the last test that could go both ways does so, and whether exactly there
  operations = 0;
  heldType = null; // of the fold that is running
  fired = []; // each row, with the values of the call or the element at which it fired

  constructor(version, low, high) {
    Object.assign(this, { version, low, high });
  }

  /** The wire value just before the straight part of `number` reaches `level`, if it ever does. */
  crossing(number, level) {
    const slope = number.terms.get(ACROSS);
    if (!slope) {
      return null;
    }
    const share = quotient(difference(level, number.centre), slope);
    const twice = sum(fraction(this.low + this.high), product(share, fraction(this.high - this.low)));
    return least([greatest([floorOf(product(twice, HALF)), this.low]), this.high - 1n]);
  }

  /** Gives up on this interval, as `number` may be on either side of `level`. */
  split(number, level) {
    this.lastSplit = { at: this.crossing(number, level), isExact: !number.error[0] };
    if (this.lastSplit.isExact) {
      this.splitAfter = this.lastSplit.at;
    }
    throw SPLIT;
  }

  holds(relation, left, right) {
    if (!(left instanceof Affine && right instanceof Affine)) {
      return left === right;
    }
    const gap = left.minus(right);
    const [first, last] = gap.bounds.map((end) => order(end, ZERO));
    const signs = [-1, 0, 1].filter((sign) => first <= sign && sign <= last);
    const truths = new Set(signs.map((sign) => RELATIONS[relation].includes(sign)));
    return truths.size === 1 ? truths.has(true) : this.split(gap, ZERO);
  }

  require(relation, left, right) {
    if (left !== null && right !== null && !this.holds(relation, left, right)) {
      throw REFUSED;
    }
  }

  larger(one, other) {
    const gap = one.minus(other);
    const [low, high] = gap.bounds;
    if (low[0] >= 0n || high[0] <= 0n) {
      return low[0] >= 0n ? one : other;
    }
    this.bends.push(this.crossing(gap, ZERO));
    if (!gap.error[0]) {
      this.split(gap, ZERO);
    }
    return gap.centre[0] > 0n ? one.minus(Affine.between(low, ZERO)) : other.plus(Affine.between(ZERO, high));
  }

  smaller(one, other) {
    return this.larger(one.scaled(MINUS_ONE), other.scaled(MINUS_ONE)).scaled(MINUS_ONE);
  }

  rounded(number, mode, grid) {
    const ends = number.bounds;
    const [low, high] = ends.map((end) => roundedTo(end, mode, grid));
    if (!order(low, high)) {
      return new Affine(low);
    }
    if (order(difference(high, low), product(grid, FEW_STEPS)) <= 0) {
      this.bends.push(this.crossing(number, low), this.crossing(number, high));
    }
    if (!order(sum(low, grid), high) && !number.error[0]) {
      const [inner, outer] = high[0] > 0n ? [low, high] : [high, low];
      const step = { up: inner, down: outer }[mode] ?? product(sum(low, high), HALF);
      this.splitAfter ??= this.crossing(number, step);
    }
    const [below, above] = [ends[0][0] < 0n, ends[1][0] > 0n];
    const moves = { up: [below, above], down: [above, below] }[mode];
    const [fall, rise] = moves?.map((may) => (may ? ONE : ZERO)) ?? [HALF, HALF];
    return number.plus(Affine.between(product(fall, MINUS_ONE), rise).scaled(grid));
  }

  /** As in the core, it is 0 unless the divisor is positive. */
  divided(dividend, divisor) {
    if (!this.holds(">", divisor, new Affine(ZERO))) {
      return new Affine(ZERO);
    }
    const [low, high] = divisor.bounds;
    return dividend.times(Affine.between(quotient(ONE, high), quotient(ONE, low)));
  }

  remainder(number, modulus) {
    const [first, last] = number.bounds.map((end) => floorOf(quotient(end, fraction(modulus))));
    if (first === last) {
      return number.minus(new Affine(fraction(first * modulus)));
    }
    if (last - first === 1n && !number.error[0]) {
      this.splitAfter ??= this.crossing(number, difference(fraction(last * modulus), HALF));
    }
    return Affine.between(ZERO, fraction(modulus - 1n));
  }

  /** A test that is too ragged to split at is left open, and the number may be either arm. */
  chosen(test, then, otherwise) {
    let isTrue;
    try {
      isTrue = test();
    } catch (signal) {
      if (signal !== SPLIT) {
        throw signal;
      }
      this.bends.push(this.lastSplit.at);
      if (this.lastSplit.isExact) {
        throw signal;
      }
      const [one, other] = [then(), otherwise()];
      if (!(one instanceof Affine)) {
        if (one === other) {
          return one;
        }
        throw signal;
      }
      const gap = [...one.minus(other).bounds, ZERO].sort(order);
      return other.plus(Affine.between(gap[0], gap[2]));
    }
    return isTrue ? then() : otherwise();
  }

  allocated(total, part, whole) {
    const share = this.divided(total.times(part), whole);
    const [first, last] = share.bounds.map(floorOf);
    return first === last ? new Affine(fraction(first)) : share.minus(Affine.between(ZERO, ONE));
  }

  value([kind, ...parts], values) {
    const at = (index) => this.value(parts[index], values);
    this.operations++;
    switch (kind) {
      case "number":
        return exactly(parts[0]);
      case "bool": case "text": case "none":
        return parts[0] ?? null;
      case "literal":
        return at(0);
      case "name":
        return values.get(parts[0]);
      case "+":
        return at(0).plus(at(1));
      case "-":
        return at(0).minus(at(1));
      case "*":
        return at(0).times(at(1));
      case "/":
        return at(0).scaled(quotient(ONE, at(1).centre));
      case "max":
        return this.larger(at(0), at(1));
      case "min":
        return this.smaller(at(0), at(1));
      case "<": case "<=": case "=": case ">=": case ">":
        return this.holds(kind, at(0), at(1));
      case "up": case "down": case "half_up": case "half_down": case "half_even": {
        const number = at(0);
        return number && this.rounded(number, kind, at(1).centre);
      }
      case "allocate":
        return this.allocated(at(0), at(1), at(2));
      case "if":
        return this.chosen(...[0, 1, 2].map((index) => () => at(index)));
      case "convert":
        return at(0)?.scaled(fractionOf(parts[1])) ?? null;
      case "quotient":
        return this.rounded(this.divided(at(1), at(2)), parts[0], at(3).centre);
      case "mod":
        return this.remainder(at(0), BigInt(parts[1]));
      case "isqrt":
        return Affine.between(...at(0).bounds.map(rootOf));
      case "default":
        return at(0) ?? at(1);
      case "remap":
        return new Map(parts[1]).get(at(0)) ?? null;
      case "rank":
        return exactly(String(this.enumOf(parts[0]).indexOf(at(0))));
      default:
        throw new Error(`the plot cannot follow ${kind}`);
    }
  }

  /** The values of an expression's enum, in order. */
  enumOf([kind, ...parts]) {
    const { rule } = this.version;
    if (kind === "if" || kind === "default") {
      return this.enumOf(parts.at(-1));
    }
    const type = kind === "literal" ? parts[1] : parts[0] === "held" ? this.heldType : typesOf(rule).get(parts[0]);
    return rule.enums[type.enum];
  }

  /** How many of the cuts lie below the number. */
  zone(number, cuts) {
    const [first, last] = number.bounds.map((end) => {
      let [low, high] = [0, cuts.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        const { level, isAfter } = cuts[middle];
        [low, high] = order(end, level) >= +isAfter ? [middle + 1, high] : [low, middle];
      }
      return low;
    });
    return first === last ? first : this.split(number, cuts[(first + last - 1) >> 1].level);
  }

  /** A definition or a set, once or for one element. */
  compute(item, values) {
    if (item.step !== "set") {
      const value = this.value(item.expression, values);
      if (!value && ["constraint", "guard"].includes(item.step)) {
        throw REFUSED;
      }
      values.set(item.name, value);
      return;
    }
    const { names, cuts, rows } = (item.index ??= indexed(item));
    const keys = names.map((name, at) => {
      const value = values.get(name);
      return value instanceof Affine ? this.zone(value, cuts[at]) : value;
    });
    const row = rows.find(({ tests }) => tests.every(({ at, accepts }) => accepts(keys[at])));
    if (!row) {
      throw REFUSED; // the earlier version lacks an enum value
    }
    this.fired.push([row, values]);
    row.outputs.forEach((cell, at) => values.set(item.outputs[at].name, this.value(cell, values)));
  }

  /** Adds a version's inputs or fields to `values`, from the form's. */
  admit(declared, ports, given, values) {
    for (const { name, type, range } of declared) {
      const wire = given[ports.findIndex((port) => port.name === name)];
      const count = typeof wire === "bigint" ? new Affine(fraction(wire)) : wire;
      values.set(name, count instanceof Affine ? count.scaled(fractionOf(type.step ?? "1")) : count);
      this.within(values.get(name), range);
    }
    return values;
  }

  within(number, range) {
    range?.forEach((end, at) => this.require(at ? "<=" : ">=", number, exactly(end)));
  }

  tally({ column, counted, range }, elements) {
    const isCounted = (value) => this.holds("=", value, this.value(counted));
    const parts = elements.map((values) => values.get(column));
    const added = counted ? parts.filter(isCounted).map(() => new Affine(ONE)) : parts;
    const total = added.reduce((one, other) => one.plus(other), new Affine(ZERO));
    this.within(total, range);
    return total;
  }

  extreme({ step, column, where, empty }, elements, outer) {
    const parts = elements.filter((values) => !where || values.get(where)).map((values) => values.get(column));
    const better = (one, other) => (step === "max" ? this.larger(one, other) : this.smaller(one, other));
    return parts.length ? parts.reduce(better) : this.value(empty, outer);
  }

  /** It also notes how it chose, under the names that a working reads. */
  fold(fold, elements, outer) {
    let [answer, taken, kept, seen] = [null, null, null, 0];
    this.heldType = fold.type;
    for (const values of elements) {
      const arm = fold.arms.find((each) => each.verdict === values.get(fold.column));
      const offer = { number: ++seen, value: arm.value && this.value(arm.value, values) };
      if (arm.action === "stop" || arm.action === "stop_with") {
        answer = arm.action === "stop" ? null : offer;
        break;
      } else if (arm.action === "take_unique" && taken) {
        throw REFUSED;
      } else if (arm.key) {
        const key = this.value(arm.key, values);
        kept = !kept || this.holds(">", key, kept.key) ? { key, ...offer } : kept;
      } else if (arm.action !== "next") {
        taken ??= offer;
      }
    }
    const { number, value: held } = answer ?? taken ?? kept ?? { number: 0, value: this.value(fold.empty, outer) };
    const notes = { seen: exactly(`${seen}`), chosen: exactly(`${number}`), held, is_answered: Boolean(answer) };
    Object.entries(notes).forEach(([part, value]) => outer.set(`${fold.name}#${part}`, value));
    return answer || !seen ? held : this.value(fold.exhausted, new Map([...outer, ["held", held]]));
  }

  spread({ name, total, weight, whole }, elements, outer) {
    const none = new Affine(ZERO);
    if (this.holds("=", outer.get(whole), none)) {
      this.require("=", outer.get(total), none);
    }
    let [weighed, given] = [none, none];
    for (const values of elements) {
      weighed = weighed.plus(values.get(weight));
      const due = this.allocated(outer.get(total), weighed, outer.get(whole));
      values.set(name, due.minus(given));
      given = due;
    }
  }

  /**
   * Each step of a pass runs for all elements before the next does. So no pass ends early, which
   * can only add cuts.
   */
  step(item, elements, outer) {
    const bind = (value) => outer.set(item.name, value);
    elements?.forEach((values) => outer.forEach((value, name) => values.has(name) || values.set(name, value)));
    switch (item.step) {
      case "count": case "sum":
        return bind(this.tally(item, elements));
      case "min": case "max":
        return bind(this.extreme(item, elements, outer));
      case "fold":
        return bind(this.fold(item, elements, outer));
      case "spread":
        return this.spread(item, elements, outer);
      default:
        return (elements ?? [outer]).forEach((values) => this.compute(item, values));
    }
  }

  /** The values of the call, and of each element of each list. Throws SPLIT or REFUSED. */
  call(given) {
    const { rule, lists: calling } = this.version;
    const values = this.admit(rule.inputs, data.inputs, given.inputs, new Map());
    rule.constraints.forEach(([left, op, right]) => this.require(op, values.get(left), values.get(right)));
    const lists = new Map([rule.elements ?? []].flat().map(({ name, fields }, index) => {
      const { at } = calling[index];
      return [name, given.lists[at].map((item) => this.admit(fields, data.lists[at].fields, item, new Map()))];
    }));
    for (const item of rule.steps.filter(bearsOnAnswers)) {
      this.step(item, lists.get(rule.passes[item.pass]), values);
    }
    return { values, lists };
  }

  /** The output `y`, or null where it has no value, as the input `x` goes across. */
  output(given, x, y) {
    const across = Affine.between(fraction(this.low), fraction(this.high), ACROSS);
    const { values } = this.call({ ...given, inputs: given.inputs.with(x, across) });
    const { source, round } = this.version.rule.outputs.find(({ name }) => name === data.outputs[y].name) ?? {};
    return round ? this.value([round[0], ["name", source], ["number", round[1]]], values) : null;
  }
}

function typesOf(rule) {
  const declared = () => [rule.inputs, [rule.elements ?? []].flat().map((list) => list.fields), rule.steps.map((item) => item.outputs ?? item)];
  return (rule.types ??= new Map(declared().flat(2).map(({ name, type }) => [name, type])));
}

/** An internal `derive` only states what was proved, and so does all that serves a claim. */
function bearsOnAnswers(item) {
  const { name } = item.step === "set" ? item.outputs[0] : item;
  return !name.startsWith("always.") && !(item.step === "derive" && name.includes("."));
}

/**
 * The ends of intervals in each of which the same rows apply, and, if `straight`, the output is a
 * straight line. The widest are split first, so a search that is cut short has looked everywhere.
 */
function cutsOf(version, given, x, y, range, { straight = false, most = MOST_INTERVALS } = {}) {
  const [queue, bends] = [[range], []];
  let [peak, refined, operations, at] = [ZERO, 0, 0, 0];
  for (; at < Math.min(queue.length, most) && operations < MOST_OPERATIONS; at++) {
    const [low, high] = queue[at];
    const run = new Run(data.versions[version], low, high);
    let isWhole = true;
    try {
      const output = run.output(given, x, y);
      if (output && straight) {
        const height = difference(magnitude(output.centre), output.error);
        peak = order(height, peak) > 0 ? height : peak;
        isWhole = order(product(output.error, FINENESS), peak) <= 0 || ++refined > MOST_REFINED;
      }
    } catch (signal) {
      if (signal !== SPLIT && signal !== REFUSED) {
        throw signal;
      }
      isWhole = signal === REFUSED;
    }
    operations += run.operations;
    bends.push(...run.bends.filter((bend) => bend !== null));
    if (!isWhole && low < high) {
      const last = run.splitAfter ?? (low + high) >> 1n;
      queue.push([low, last], [last + 1n, high]);
    }
  }
  const ends = [...new Set(queue.flat())].sort((a, b) => (a < b ? -1 : 1));
  return { ends, bends, isComplete: at === queue.length && refined <= MOST_REFINED };
}

// Affine arithmetic on exact fractions: a number as a centre, plus terms that each range over
// -1 to 1. The term ACROSS is the plotted input. Each other stands for a rounding or a product.

const ACROSS = Symbol("across");

function fraction(numerator, denominator = 1n) {
  let [a, b] = [numerator < 0n ? -numerator : numerator, denominator < 0n ? -denominator : denominator];
  while (b) {
    [a, b] = [b, a % b];
  }
  const divisor = denominator < 0n ? -a : a;
  return [numerator / divisor, denominator / divisor];
}

const fractionOf = (text) => fraction(...text.split("/").map(BigInt));
const [ZERO, HALF, ONE, MINUS_ONE] = ["0", "1/2", "1", "-1"].map(fractionOf);
const sum = ([a, b], [c, d]) => fraction(a * d + c * b, b * d);
const difference = (one, [c, d]) => sum(one, [-c, d]);
const product = ([a, b], [c, d]) => fraction(a * c, b * d);
const quotient = (one, [c, d]) => product(one, [d, c]);
const magnitude = ([a, b]) => [a < 0n ? -a : a, b];
const order = ([a, b], [c, d]) => Math.sign(Number(a * d - c * b));
const floorOf = ([a, b]) => (a - (((a % b) + b) % b)) / b;

/** The floor of the square root, or 0 for a negative number. */
function rootOf(value) {
  const whole = floorOf(value);
  let root = whole > 0n ? whole : 0n;
  while (root * root > whole && root) {
    root = (root + whole / root) / 2n;
  }
  return fraction(root);
}

/** Every mode works on the magnitude, as in the evaluator. */
function roundedTo(value, mode, grid) {
  const [count, per] = quotient(magnitude(value), grid);
  const [whole, twice] = [count / per, 2n * (count % per)];
  const tie = { half_up: true, half_down: false, half_even: whole % 2n === 1n }[mode];
  const away = tie === undefined ? mode === "up" && twice > 0n : twice > per || (twice === per && tie);
  return product(fraction((whole + BigInt(away)) * (value[0] < 0n ? -1n : 1n)), grid);
}

class Affine {
  constructor(centre, terms = []) {
    this.centre = centre;
    this.terms = new Map([...terms].filter(([, size]) => size[0]));
  }

  /** Some number from `low` to `high`, of which nothing else is known. */
  static between(low, high, term = Symbol()) {
    return new Affine(product(sum(low, high), HALF), [[term, product(difference(high, low), HALF)]]);
  }

  get radius() {
    return [...this.terms.values()].map(magnitude).reduce(sum, ZERO);
  }

  /** How far it may lie from a straight line. */
  get error() {
    return difference(this.radius, magnitude(this.terms.get(ACROSS) ?? ZERO));
  }

  get bounds() {
    const { centre, radius } = this;
    return [difference(centre, radius), sum(centre, radius)];
  }

  plus(other) {
    const terms = new Map(this.terms);
    other.terms.forEach((size, term) => terms.set(term, sum(terms.get(term) ?? ZERO, size)));
    return new Affine(sum(this.centre, other.centre), terms);
  }

  minus(other) {
    return this.plus(other.scaled(MINUS_ONE));
  }

  scaled(factor) {
    const terms = [...this.terms].map(([term, size]) => [term, product(size, factor)]);
    return new Affine(product(this.centre, factor), terms);
  }

  times(other) {
    const rest = new Affine(ZERO, [[Symbol(), product(this.radius, other.radius)]]);
    return this.scaled(other.centre).plus(new Affine(ZERO, other.terms).scaled(this.centre)).plus(rest);
  }
}

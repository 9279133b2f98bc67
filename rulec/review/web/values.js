// Between what people type and what the generated code takes. All arithmetic is on bigints.

const data = JSON.parse(document.getElementById("data").textContent);
const words = data.words;
const DAY = 86_400_000;
const MINUTE = 60_000n;
const FIGURE = /^([-+]?)(\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d*))?$/;

class BadEntry extends Error {}

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const least = (values) => values.reduce((a, b) => (a < b ? a : b));
const greatest = (values) => values.reduce((a, b) => (a > b ? a : b));

function filled(template, values) {
  return template.replace(/‹(\w+)›/g, (_, key) => values[key]);
}

function readFigure(port, text) {
  const unit = port.unit.normalize("NFKC");
  const bare = unit && text.endsWith(unit) ? text.slice(0, -unit.length).trim() : text;
  const [, sign, whole, decimals = ""] = FIGURE.exec(bare.replace("−", "-")) ?? [];
  if (whole === undefined || whole + decimals === "") {
    throw new BadEntry(words.badNumber);
  }
  const scaled = BigInt(whole.replaceAll(",", "") + decimals) * 10n ** BigInt(port.decimals);
  const step = BigInt(port.digits) * 10n ** BigInt(decimals.length);
  if (scaled % step !== 0n) {
    throw new BadEntry(words.offStep);
  }
  return (sign === "-" ? -scaled : scaled) / step;
}

/** The milliseconds from 1970 to a moment in UTC. */
function readMoment(text) {
  const moment = Date.parse(`${text}:00Z`);
  if (Number.isNaN(moment)) {
    throw new BadEntry(words.missing);
  }
  return BigInt(moment);
}

function readDigits(port, text) {
  if (!/^\d+$/.test(text) || text.length !== port.width) {
    throw new BadEntry(filled(words.badDigits, port));
  }
  return BigInt(text);
}

/** For each ordered kind, reads an entry as a count of its steps. */
const READERS = {
  number: readFigure,
  date: (_, text) => readMoment(`${text}T00:00`) / BigInt(DAY),
  time: (_, text) => readMoment(`1970-01-01T${text}`) / MINUTE,
  digits: readDigits,
};

/** An entry of the form as an argument. Throws a BadEntry. */
function readEntry(port, entry) {
  const text = port.low === undefined ? entry : entry.normalize("NFKC").trim();
  if (text === "" && port.optional) {
    return null;
  }
  if (port.low === undefined) {
    return port.kind === "bool" ? text === "true" : text;
  }
  if (text === "") {
    throw new BadEntry(words.missing);
  }
  const value = READERS[port.kind](port, text);
  if (value < BigInt(port.low) || value > BigInt(port.high)) {
    throw new BadEntry(words.outside);
  }
  return value;
}

/** A value as it is typed into the form. */
function entryOf(port, value) {
  if (typeof value !== "bigint") {
    return String(value ?? "");
  }
  if (port.kind === "date") {
    return new Date(Number(value) * DAY).toISOString().slice(0, 10);
  }
  if (port.kind === "time") {
    return [value / 60n, value % 60n].map((part) => String(part).padStart(2, "0")).join(":");
  }
  if (port.kind === "digits") {
    return String(value).padStart(port.width, "0");
  }
  const size = (value < 0n ? -value : value) * BigInt(port.digits);
  const scale = 10n ** BigInt(port.decimals);
  const whole = (size / scale).toLocaleString("en", { useGrouping: port.unit ? true : "min2" });
  const decimals = port.decimals ? `.${String(size % scale).padStart(port.decimals, "0")}` : "";
  return `${value < 0n ? "−" : ""}${whole}${decimals}`;
}

function shown(port, value) {
  if (value === null) {
    return words.noValue;
  }
  if (Array.isArray(value)) {
    return value.length ? value.map((item) => shown(port, item)).join("; ") : words.noItems;
  }
  if (port.kind === "bool") {
    return value ? words.yes : words.no;
  }
  return new Map(port.labels).get(value) ?? entryOf(port, value) + (port.suffix ?? "");
}

/**
 * Calls one version of the rule. Gives its outputs and rows, or else its reason to refuse.
 * An output that the version lacks is undefined.
 */
function answerOf(version, { inputs, lists }) {
  const calling = data.versions[version];
  const sent = (port, value) => (port.kind === "digits" && value !== null ? entryOf(port, value) : value);
  const records = ({ at: list, fields }) => {
    const field = (key, at, item) => (key ? [[key, sent(data.lists[list].fields[at], item[at])]] : []);
    return lists[list].map((item) => Object.fromEntries(fields.flatMap((key, at) => field(key, at, item))));
  };
  const given = calling.inputs.map((at) => sent(data.inputs[at], inputs[at]));
  try {
    const [out, trace] = globalThis[`${version}Rule`](...given, ...calling.lists.map(records));
    const output = (key) => (calling.bare ? out : out[key]);
    return { outputs: calling.outputs.map((key) => (key ? output(key) : undefined)), trace };
  } catch (error) {
    if (error.what === undefined) {
      throw error;
    }
    return { refusal: error.what };
  }
}

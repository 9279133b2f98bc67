// The form: it reads a case, shows the answer, and marks the rows that gave it.

const showInPlot = addPlot();
const refusals = new Map(data.refusals);
const result = make("div", { id: "result", role: "status" });
const working = make("div", { id: "working" });
const lists = data.lists.map((list) => ({ ...list, node: make("div"), items: [] }));

function control(port) {
  if (port.kind !== "bool" && port.kind !== "enum") {
    return make("input", { type: ["date", "time"].includes(port.kind) ? port.kind : "text", autocomplete: "off" });
  }
  const choices = port.values?.map((name) => [name, shown(port, name)]) ?? [["false", words.no], ["true", words.yes]];
  const all = port.optional ? [["", words.notGiven], ...choices] : choices;
  const isRefused = (value) => port.values?.includes(value) && !port.allowed.includes(value);
  return make("select", {}, ...all.map(([value, text]) => make("option", { value, disabled: isRefused(value) }, text)));
}

function field(port) {
  const entry = Object.assign(control(port), { title: port.accepted ?? "" });
  entry.dataset.name = port.name;
  const fault = make("small");
  const line = make("span", {}, entry, port.unit ?? "");
  return {
    node: make("label", {}, port.name, line, fault),
    set(value) {
      entry.value = entryOf(port, value);
    },
    /** From a case in wire form. What that leaves out gets the first value that is accepted. */
    load(given) {
      if (Object.hasOwn(given, port.name)) {
        const wire = given[port.name];
        this.set(port.kind === "number" && wire !== null ? BigInt(wire) : wire);
      } else if (port.low !== undefined) {
        this.set(BigInt(port.low));
      } else {
        entry.value = entry.querySelector("option:enabled")?.value ?? "";
      }
    },
    /** Undefined, with the fault marked, if the entry is not accepted. */
    read() {
      fault.textContent = "";
      entry.ariaInvalid = "false";
      try {
        if (entry.validity.badInput) {
          throw new BadEntry(words.missing); // half a date or a time, which would pass for none
        }
        return readEntry(port, entry.value);
      } catch (error) {
        if (!(error instanceof BadEntry)) {
          throw error;
        }
        fault.textContent = `${error.message} (${port.accepted})`;
        entry.ariaInvalid = "true";
        return undefined;
      }
    },
  };
}

function button(text, act, properties = {}) {
  const onclick = () => {
    act();
    update();
  };
  return make("button", { type: "button", onclick, ...properties }, text);
}

function addItem({ fields: ports, node, items }, given) {
  const item = { fields: ports.map(field), legend: make("legend") };
  const remove = button(words.remove, () => {
    items.splice(items.indexOf(item), 1);
    box.remove();
  });
  const box = make("fieldset", {}, item.legend, ...item.fields.map((each) => each.node), remove);
  item.fields.forEach((each) => each.load(given));
  items.push(item);
  node.append(box);
}

function load(given) {
  fields.forEach((each) => each.load(given));
  for (const list of lists) {
    list.items.length = 0;
    list.node.replaceChildren();
    (Object.hasOwn(given, list.name) ? given[list.name] : []).forEach((item) => addItem(list, item));
  }
}

function rowLinks(trace) {
  const rows = new Map(trace.map((it) => [`row-${data.tables.indexOf(it.table)}-${it.row}`, it]));
  return [...rows].map(([id, fired]) => {
    const row = document.getElementById(id);
    row.classList.add("fired");
    row.closest("details")?.setAttribute("open", "");
    return make("li", {}, make("a", { href: `#${id}` }, filled(words.row, fired)));
  });
}

function comparison(port, now, then) {
  if (then === undefined) {
    return [];
  }
  const areLists = Array.isArray(now) && Array.isArray(then);
  if (areLists ? now.length === then.length && now.every((item, at) => item === then[at]) : now === then) {
    return [make("dd", { className: "before" }, words.unchanged)];
  }
  const isAmount = port.kind === "number" && !areLists && now !== null && then !== null;
  const rise = isAmount ? ` (${now > then ? "+" : ""}${shown(port, now - then)})` : "";
  return [make("dd", { className: "before changed" }, filled(words.before, { answer: shown(port, then) }) + rise)];
}

function answerParts(given) {
  const { outputs, trace, refusal } = answerOf("current", given);
  if (!outputs) {
    return [make("p", { className: "open" }, `${words.refused} ${refusals.get(refusal) ?? refusal}`)];
  }
  const earlier = data.versions.previous && answerOf("previous", given);
  const entries = data.outputs.map((port, at) => [
    make("dt", {}, port.name),
    make("dd", {}, shown(port, outputs[at])),
    ...comparison(port, outputs[at], earlier?.outputs?.[at]),
  ]);
  const parts = [make("dl", {}, ...entries.flat())];
  if (earlier?.refusal) {
    parts.push(make("p", { className: "changed" }, words.refusedBefore));
  }
  if (data.carry) {
    const carried = fields[data.inputs.findIndex((port) => port.name === data.carry.in)];
    const state = outputs[data.outputs.findIndex((port) => port.name === data.carry.out)];
    parts.push(button(words.nextCall, () => carried.set(state)));
  }
  working.append(...workingOf(given));
  if (trace.length) {
    parts.push(make("p", { className: "quiet" }, words.applied), make("ul", {}, ...rowLinks(trace)));
  }
  return parts;
}

function update() {
  // First, so that nothing of the last case stays on show if this one fails.
  result.replaceChildren();
  working.replaceChildren();
  document.querySelectorAll(".fired").forEach((row) => row.classList.remove("fired"));
  for (const { name, items } of lists) {
    items.forEach((item, at) => {
      item.legend.textContent = `${name}: ${filled(words.item, { number: at + 1 })}`;
    });
  }
  const read = (some) => some.map((each) => each.read());
  const given = { inputs: read(fields), lists: lists.map(({ items }) => items.map((item) => read(item.fields))) };
  const isWhole = ![...given.inputs, ...given.lists.flat(2)].includes(undefined);
  result.append(...(isWhole ? answerParts(given) : [make("p", { className: "open" }, words.badInput)]));
  showInPlot(isWhole ? given : null);
}

function unfoldForPrinting() {
  const folded = [...document.querySelectorAll("details:not([open])")];
  const show = (open) => folded.forEach((part) => part.toggleAttribute("open", open));
  show(true);
  addEventListener("afterprint", () => show(false), { once: true });
}

const fields = data.inputs.map(field);
const form = make("form", { oninput: update, onsubmit: () => false }, ...fields.map((each) => each.node));
for (const list of lists) {
  form.append(list.node, button(lists.length > 1 ? filled(words.addTo, list) : words.add, () => addItem(list, {})));
}
document.getElementById("try").append(form, result, make("p", { className: "quiet" }, words.engine), working);
for (const [id, given] of Object.entries(data.rows)) {
  const number = document.getElementById(id).cells[0];
  number.replaceChildren(button(number.textContent, () => load(given), { title: words.tryRow }));
}
for (const row of document.querySelectorAll("tr[data-case]")) {
  const tryIt = () => {
    load(JSON.parse(row.dataset.case));
    result.scrollIntoView({ block: "nearest" });
  };
  row.append(make("td", { className: "action" }, button(words.try, tryIt)));
}
addEventListener("beforeprint", unfoldForPrinting);
load(data.start);
update();

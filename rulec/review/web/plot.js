// One output across one input, with the others fixed as they are in the form.

const HEIGHT = 260;
const MARGIN = { top: 26, right: 12, bottom: 44 };

function svgElement(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([key, value]) => node.setAttribute(key, value));
  node.textContent = text;
  return node;
}

const rangeOf = (port) => [BigInt(port.low), BigInt(port.high)];

/** Around the present case and where the line breaks or bends, since a range often runs far past them. */
function windowOf(given, x, y, whole) {
  const range = rangeOf(data.inputs[x]);
  const curves = whole ? [] : curvesOf(given, x, y, range);
  const borders = curves.flatMap((curve) => [...curve.stretches.slice(1).map(([point]) => point.x), ...curve.bends]);
  const points = [...borders, given.inputs[x]].filter((point) => point !== null);
  if (whole || !points.length) {
    return range;
  }
  const [first, last] = [least(points), greatest(points)];
  const room = (last - first || (last < 0n ? -last : last) || range[1] - range[0]) / 3n + 2n;
  return [greatest([range[0], first - room]), least([range[1], last + room])];
}

/** How much there is to see across an input: its distinct answers, at some cuts and samples. */
function interestOf(given, x, y) {
  const [low, high] = rangeOf(data.inputs[x]);
  const samples = Array.from({ length: 64 }, (_, at) => low + ((high - low) >> BigInt(at)));
  samples.push(...cutsOf("current", given, x, y, [low, high], { most: 64 }).ends);
  const answerAt = (value) => answerOf("current", { ...given, inputs: given.inputs.with(x, value) }).outputs?.[y];
  return new Set([...new Set(samples)].map(answerAt).filter((answer) => answer !== undefined)).size;
}

/** The points in runs that the same rows decide. */
function stretches(points) {
  const found = [];
  for (const point of points) {
    if (found.at(-1)?.[0].rows !== point.rows) {
      found.push([]);
    }
    found.at(-1).push(point);
  }
  return found;
}

function ticks(low, high, most) {
  let step = 1n;
  for (let turn = 0; (high - low) / step >= most; turn++) {
    step = turn % 3 === 1 ? (step * 5n) / 2n : step * 2n;
  }
  const found = [];
  for (let tick = (low / step) * step; tick <= high; tick += step) {
    found.push(tick);
  }
  return found.filter((tick) => tick >= low);
}

function curvesOf(given, x, y, range, options) {
  return Object.keys(data.versions).map((version) => {
    const pointAt = (value) => {
      const { outputs, trace } = answerOf(version, { ...given, inputs: given.inputs.with(x, value) });
      const answer = outputs?.[y] ?? null;
      return { x: value, y: answer, rows: JSON.stringify([trace, answer === null]) };
    };
    const { ends, bends, isComplete } = cutsOf(version, given, x, y, range, options);
    const here = given.inputs[x] === null ? null : pointAt(given.inputs[x]);
    return { version, stretches: stretches(ends.map(pointAt)), here, bends, isComplete };
  });
}

function drawPlot(given, x, y, whole, width) {
  const [across, up] = [data.inputs[x], data.outputs[y]];
  const [low, high] = windowOf(given, x, y, whole);
  const curves = curvesOf(given, x, y, [low, high], { straight: true });
  const points = curves.flatMap((curve) => [...curve.stretches.flat(), curve.here]);
  const answers = [0n, ...points.map((point) => point?.y ?? 0n)];
  const bottom = least(answers);
  const top = greatest([...answers, bottom + 1n]) + (greatest(answers) - bottom) / 10n;
  const levels = ticks(bottom, top, 6n);
  const left = 14 + 7 * greatest(levels.map((level) => entryOf(up, level).length));
  const [right, floor] = [width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const toX = (value) => left + ((right - left) * Number(value - low)) / Number(high - low);
  const toY = (value) => floor - ((floor - MARGIN.top) * Number(value - bottom)) / Number(top - bottom);
  const title = (port) => (port.unit ? `${port.name} (${port.unit})` : port.name);

  const svg = svgElement("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img" });
  svg.append(svgElement("title", {}, `${title(up)} / ${title(across)}`));
  for (const level of levels) {
    svg.append(svgElement("path", { d: `M${left} ${toY(level)}H${right}`, class: "rule" }));
    svg.append(svgElement("text", { x: left - 8, y: toY(level) + 4, class: "end" }, entryOf(up, level)));
  }
  const labelWidth = 7 * entryOf(across, high).length + 24;
  for (const tick of ticks(low, high, BigInt(Math.max(2, Math.min(8, Math.floor((right - left) / labelWidth)))))) {
    const side = toX(tick) + labelWidth / 2 - 12 > width ? "end" : "middle";
    svg.append(svgElement("path", { d: `M${toX(tick)} ${floor}v5`, class: "rule" }));
    svg.append(svgElement("text", { x: toX(tick), y: floor + 19, class: side }, entryOf(across, tick)));
  }
  svg.append(svgElement("text", { x: 0, y: 12 }, title(up)));
  svg.append(svgElement("text", { x: right, y: HEIGHT - 4, class: "end" }, title(across)));
  for (const curve of curves.toReversed()) {
    const line = (stretch) => `M${stretch.map((p) => `${toX(p.x)} ${toY(p.y)}`).join("L")}h0`;
    const answered = curve.stretches.filter(([point]) => point.y !== null);
    // Without these, a narrow band would be a lone dot.
    const jumps = curve.stretches.slice(1).map(([first], at) => [curve.stretches[at].at(-1), first]);
    const risers = jumps.filter((pair) => pair.every((point) => point.y !== null));
    svg.append(svgElement("path", { d: risers.map(line).join(""), class: "riser" }));
    svg.append(svgElement("path", { d: answered.map(line).join(""), class: curve.version }));
  }
  const { here } = curves[0];
  if (here && here.y !== null) {
    svg.append(svgElement("circle", { cx: toX(here.x), cy: toY(here.y), r: 5 }));
  }
  return curves.every((curve) => curve.isComplete) ? [svg] : [svg, make("p", { className: "open" }, words.tooMany)];
}

/** Adds the plot's section, if the rule has anything to plot. Gives a way to show a case in it. */
function addPlot() {
  const options = (ports) => ports.map(([at, port]) => make("option", { value: at }, port.name));
  const inputs = [...data.inputs.entries()].filter(([, port]) => port.low !== port.high);
  const outputs = [...data.outputs.entries()].filter(([, port]) => port.kind === "number" && !port.isList);
  if (!inputs.length || !outputs.length) {
    return () => {};
  }
  const x = make("select", {}, ...options(inputs));
  const y = make("select", {}, ...options(outputs));
  const whole = make("input", { type: "checkbox" });
  const figure = make("figure");
  const section = make("section", { id: "plot" }, make("h2", {}, words.plot));
  const labels = [[words.plotted, y], [words.across, x], [whole, words.wholeRange]];
  section.append(make("p", { className: "choices" }, ...labels.map((parts) => make("label", {}, ...parts))));
  section.append(figure, make("p", { className: "quiet" }, words.others));
  if (data.versions.previous) {
    section.append(make("p", { className: "quiet" }, words.dashed));
  }
  const above = document.getElementById("steps") ?? document.getElementById("flow");
  above.after(section);
  document.querySelector(`nav a[href="#${above.id}"]`).after(make("a", { href: "#plot" }, words.plot));

  let given = null;
  let isChosen = false;
  const redraw = () => {
    const width = Math.max(280, figure.clientWidth);
    figure.replaceChildren(...(given ? drawPlot(given, +x.value, +y.value, whole.checked, width) : [words.badInput]));
  };
  section.addEventListener("change", redraw);
  addEventListener("resize", redraw);
  return (latest) => {
    given = latest;
    if (given && !isChosen) {
      const scores = inputs.map(([at]) => interestOf(given, at, +y.value));
      x.selectedIndex = scores.indexOf(greatest(scores));
      isChosen = true;
    }
    redraw();
  };
}

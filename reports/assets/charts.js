// Draws the charts that charts.py describes, with Observable Plot.
const styles = new Map(JSON.parse(document.getElementById("data:styles").textContent));
const colour = (solver) => `var(--s${styles.get(solver).index})`;
const plain = d3.format(",~r");
const shortLabels = JSON.parse(document.getElementById("data:short-labels").textContent);
const shortened = (solver) => shortLabels[[...styles.keys()].indexOf(solver)];
const onTwoLines = (solver) => (shortened(solver).length > 14 ? shortened(solver).replace(":", "\n:") : shortened(solver));

function roomFor(series, width) {
  const letters = d3.max(series.flatMap(({ solver }) => onTwoLines(solver).split("\n")), (line) => line.length);
  return Math.min(14 + 7 * letters, 0.6 * width);
}

const MOST_BANDS = 4;

// Draws these solvers, and gives those of them that have a curve, which the chart itself does not name.
function drawChart(figure, solvers) {
  const chart = (figure.chart ??= JSON.parse(figure.querySelector("script").textContent));
  const holder = figure.querySelector(".chart");
  const series = chart.series.filter((line) => solvers.includes(line.solver));
  if (!series.length) {
    holder.replaceChildren("None of this chart's solvers is chosen.");
    return [];
  }
  const width = Math.max(holder.clientWidth, 240);
  const draw = { histogram, stack }[chart.kind] ?? lines;
  const shared = { width, marginBottom: 40, style: { fontSize: "12px" } };
  holder.replaceChildren(Plot.plot({ ...shared, ariaLabel: chart.title, ...draw(chart, series, width) }));
  figure.classList.toggle("crowded", series.length > MOST_BANDS);
  return draw === lines ? series.map((line) => line.solver) : [];
}

// Lets the style sheet set off one solver's marks, with no need to draw again.
const partOf = (solver, part) => (index, scales, values, dimensions, context, next) => {
  const mark = next(index, scales, values, dimensions, context);
  Object.assign(mark?.dataset ?? {}, { curve: solver, part });
  return mark;
};

// 1, 2 and 5 times the powers of ten, or only the powers where that would be too many.
function logTicks([low, high], most) {
  const powers = d3.range(Math.floor(Math.log10(low)), Math.log10(high) + 1).map((k) => 10 ** k);
  const choices = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1]].map((steps) =>
    d3.cross(powers, steps, (power, step) => power * step).filter((tick) => low <= tick && tick <= high));
  return choices.find((ticks) => ticks.length <= most) ?? choices.at(-1);
}

function scale(axis, values, most) {
  const [low, high] = d3.extent([...values, ...axis.ticks].filter((value) => value > 0 || !axis.log));
  const domain = axis.log ? [low, Math.max(high, 2 * low)] : d3.nice(low < high ? low : 0, high || 1, 20);
  const ticks = axis.ticks.length ? axis.ticks : axis.log ? logTicks(domain, most) : most - 1;
  return { label: axis.label, type: axis.log ? "log" : "linear", domain, ticks };
}

function lines(chart, series, width) {
  const steps = chart.kind === "steps";
  const curve = steps ? "step-after" : "linear";
  const points = series.map(({ solver, x, y, low, high }) =>
    x.map((_, k) => ({ solver, x: x[k], y: y[k], low: low[k], high: high[k] })));
  const bands = [];
  const strokes = [];
  for (const own of points) {
    const { solver } = own[0];
    const { dashes, marker } = styles.get(solver);
    const marked = steps ? [own[own.length >> 1], own.at(-1)] : own;
    bands.push(Plot.areaY(own, { x: "x", y1: "low", y2: "high", curve, fill: colour(solver), render: partOf(solver, "band") }));
    strokes.push(
      Plot.line(own, {
        x: "x", y: "y", curve, stroke: colour(solver), strokeWidth: 1.8, strokeLinecap: "butt",
        strokeDasharray: dashes.join(" ") || undefined, ariaDescription: solver, render: partOf(solver, "line"),
      }),
      Plot.dot(marked, { x: "x", y: "y", r: 3.6, symbol: marker, fill: colour(solver), render: partOf(solver, "dots") }),
    );
  }
  const all = points.flat();
  const rules = chart.rules.flatMap(([label, y], k) => [
    Plot.ruleY([y], { stroke: "var(--quiet)", strokeDasharray: "2 3" }),
    Plot.text([label], { y: () => y, dy: -7, dx: k < 2 ? 4 : 0, frameAnchor: k < 2 ? "left" : "right", fill: "var(--quiet)" }),
  ]);
  const heights = [...all.flatMap((p) => [p.y, p.low, p.high]), ...chart.rules.map(([, y]) => y)];
  const x = scale(chart.x, all.map((p) => p.x), width > 450 ? 8 : 6);
  const y = scale(chart.y, heights, 7);
  return {
    height: Math.min(330, 0.85 * width),
    marginTop: 30,
    marginLeft: 46,
    x: { ...x, inset: 4 },
    y: { ...y, insetTop: 8 },
    marks: [
      // As `text`, since a log scale's own format leaves some ticks blank.
      Plot.axisX({ text: plain, ticks: x.ticks, labelArrow: false, labelAnchor: "center" }),
      Plot.axisY({ text: plain, ticks: y.ticks, labelArrow: false }),
      Plot.gridY({ ticks: y.ticks }),
      bands, rules, strokes,
      Plot.tip(all, Plot.pointer({ x: "x", y: "y", title: (p) => `${p.solver}\n${plain(p.y)} at ${plain(p.x)}` })),
    ],
  };
}

function histogram(chart, series, width) {
  const bars = series.flatMap(({ solver, x, y }) => y.map((count, k) => ({ solver, count, x1: x[k], x2: x[k + 1] })));
  const alone = chart.series.length === 1;
  return {
    height: Math.max(alone ? 300 : 200, 70 + 30 * series.length),
    marginLeft: alone ? 46 : roomFor(series, width),
    x: { label: chart.x.label, labelArrow: false, labelAnchor: "center", ticks: 5 },
    y: alone ? { label: chart.y.label, labelArrow: false, ticks: 5, tickFormat: (y) => (y % 1 ? "" : y), tickSize: 0, insetTop: 18 } : { axis: null, insetTop: 11 },
    fy: { domain: series.map((line) => line.solver), label: null, tickFormat: onTwoLines, axis: alone ? null : "left" },
    color: { type: "identity" },
    marks: [
      Plot.ruleY([0], { stroke: "var(--faint)" }),
      Plot.ruleX([0], { stroke: "var(--quiet)", strokeDasharray: "2 3" }),
      Plot.rectY(bars, { fy: "solver", x1: "x1", x2: "x2", y: "count", insetLeft: 1, fill: (bar) => colour(bar.solver) }),
      Plot.text(bars.filter((bar) => bar.count), {
        fy: "solver", x: (bar) => (bar.x1 + bar.x2) / 2, y: "count", text: "count", dy: -6, fontSize: 9, fill: "var(--quiet)",
      }),
    ],
  };
}

function stack(chart, series, width) {
  const total = (bar) => bar.y[0] + bar.y[1];
  return {
    height: 60 + 30 * series.length,
    marginLeft: roomFor(series, width),
    marginRight: 40,
    x: { label: chart.x.label, labelArrow: false, labelAnchor: "center", grid: true, ticks: 5 },
    y: { domain: series.map((bar) => bar.solver), label: null, tickFormat: onTwoLines, tickSize: 0, padding: 0.3 },
    color: { type: "identity" },
    marks: [
      Plot.barX(series, { y: "solver", x1: 0, x2: (bar) => bar.y[0], fill: "var(--faint)" }),
      Plot.barX(series, { y: "solver", x1: (bar) => bar.y[0], x2: total, fill: (bar) => colour(bar.solver) }),
      Plot.text(series, { y: "solver", x: total, text: (bar) => d3.format(".0%")(bar.y[1] / total(bar) || 0), textAnchor: "start", dx: 5 }),
    ],
  };
}

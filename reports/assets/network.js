// Draws what drawing.py describes. Links are batched into few paths, so thousands of nodes stay quick.
const demandColour = (demand) => `var(--d${demand % 8})`;
const figures = d3.format(",.3~r");

function drawNetwork(figure, drawing) {
  const root = d3.select(figure);
  const map = networkMap(root.select(".map"), drawing);
  const { sets, names } = drawing;
  const slider = figure.querySelector("input");
  const starts = d3.cumsum(sets, ([share]) => share);
  const slots = root.select(".timeline").selectAll("rect").data(d3.range(sets.length)).join("rect")
    .attr("x", (k) => starts[k] - sets[k][0]).attr("width", (k) => sets[k][0]).attr("height", 1)
    .on("click", (_, k) => step(k + 1));

  function step(number) {
    slider.value = number;
    const [share, links] = sets[slider.value - 1] ?? [];
    slots.classed("active", (k) => k === slider.value - 1);
    root.select("output").text(links
      ? `Set ${slider.value} of ${sets.length}: ${figures(100 * share)}% of the time, ${links.length} loaded link${links.length === 1 ? "" : "s"}`
      : `All routes. The schedule has ${sets.length} set${sets.length === 1 ? "" : "s"}.`);
    map.showSet(links);
  }

  slider.max = sets.length;
  slider.oninput = () => step(slider.value);
  root.selectAll("[data-step]").on("click", (event) =>
    step((+slider.value + +event.currentTarget.dataset.step + sets.length + 1) % (sets.length + 1)));
  root.select(".demands").selectAll("button").data(d3.range(drawing.demands.length)).join((enter) => {
    const button = enter.append("button").attr("aria-pressed", true).attr("title", "Show or hide this route");
    button.append("b").style("color", demandColour).text((k) => k + 1);
    button.append("span").text((k) => drawing.demands[k].map((node) => names[node]).join(" → "));
    return button;
  }).each(function (k) {
    this.onclick = () => map.showRoute(k, (this.ariaPressed = this.ariaPressed === "false"));
    map.showRoute(k, this.ariaPressed === "true");
  });
  root.select(".origin").text([
    drawing.solver && drawing.objective && `The best solution of these runs: ${figures(drawing.objective)} Mbit/s, by ${drawing.solver}.`,
    drawing.bottlenecks.length && "Bottlenecks are marked in yellow.",
    drawing.positions[0].length > 2 && "The view is from above.",
  ].filter(Boolean).join(" "));
  step(slider.value);
}

function networkMap(svg, drawing) {
  const { positions, names, loaded, routes, demands } = drawing;
  const width = svg.node().clientWidth;
  const [spanX, spanY] = [0, 1].map((axis) => d3.max(positions, (point) => point[axis]) || 1e-9);
  const fit = Math.min((width - 50) / spanX, (Math.min(innerHeight - 190, 720) - 70) / spanY, 1e4);
  const height = Math.max(spanY * fit + 70, 160);
  svg.attr("height", height).selectChildren().remove();
  const layer = (name, tag = "g") => svg.append(tag).attr("class", name);
  const [jamming, links, bottlenecks] = [layer("jamming"), layer("links", "path"), layer("bottlenecks")];
  const [flows, nodes, set, labels, ends, ruler] =
    [layer("routes"), layer("nodes"), layer("set", "path"), layer("labels"), layer("ends"), layer("ruler")];
  const heaviest = d3.max(routes.flat(), ([, rate]) => rate);
  const crowding = Math.min(1, Math.sqrt((spanX * fit + 50) * height / names.length) / 36);

  // Demands that share a link lie side by side on it.
  const sharers = loaded.map(() => []);
  routes.forEach((route, demand) => route.forEach(([link]) => sharers[link].push(demand)));
  const lane = (link, demand) => sharers[link].indexOf(demand) - (sharers[link].length - 1) / 2;
  const groups = flows.selectAll("g").data(d3.range(routes.length)).join("g").attr("stroke", demandColour);
  const bundles = groups.selectAll("path").data((demand) =>
    d3.groups(routes[demand], ([, rate]) => Math.ceil((8 * rate) / heaviest)).map(([weight, own]) => ({ demand, weight, own })),
  ).join("path");
  const dots = nodes.selectAll("circle").data(d3.range(names.length)).join("circle").attr("class", "node");
  dots.append("title").text((node) => names[node] + (positions[node].length > 2 ? `, ${positions[node][2]} m up` : ""));
  const marks = ends.selectAll("g").data(demands.flatMap((pair, demand) => pair.map((node, end) => ({ node, end, demand })))).join("g");
  marks.append("rect").attr("class", "end").attr("x", -8).attr("y", -8).attr("width", 16).attr("height", 16)
    .attr("rx", ({ end }) => (end ? 1 : 8)).attr("stroke", ({ demand }) => demandColour(demand))
    .append("title").text(({ node }) => names[node]);
  marks.append("text").attr("dy", 3.5).text(({ demand }) => demand + 1);

  let view = d3.zoomIdentity;
  let at, active;
  function segment(from, to, aside = 0) {
    const [[x1, y1], [x2, y2]] = [at[Math.min(from, to)], at[Math.max(from, to)]];
    const length = Math.hypot(x2 - x1, y2 - y1) || 1;
    return `M${x1 + ((y1 - y2) * aside) / length} ${y1 + ((x2 - x1) * aside) / length}l${x2 - x1} ${y2 - y1}`;
  }
  function arrow([from, to]) {
    const angle = Math.atan2(at[to][1] - at[from][1], at[to][0] - at[from][0]);
    const size = 2 + 5 * Math.min(1, crowding * view.k);
    const corner = (turn) => `L${at[to][0] - size * Math.cos(angle + turn)} ${at[to][1] - size * Math.sin(angle + turn)}`;
    return `${segment(from, to)}M${at[to].join(" ")}${corner(0.4)}${corner(-0.4)}z`;
  }
  function showSet(chosen) {
    active = chosen;
    const pairs = (chosen ?? []).map((link) => loaded[link]);
    svg.classed("stepping", Boolean(chosen));
    set.attr("d", pairs.map(arrow).join(""));
    jamming.selectAll("circle").data(pairs).join("circle").attr("r", drawing.jamming_radius * fit * view.k)
      .attr("cx", ([from]) => at[from][0]).attr("cy", ([from]) => at[from][1]);
  }
  function place() {
    const size = Math.min(1, crowding * view.k);
    at = positions.map(([x, y]) => view.apply([width / 2 + (x - spanX / 2) * fit, height / 2 - 8 - (y - spanY / 2) * fit]));
    links.attr("d", drawing.neighbours.flatMap((ahead, node) => ahead.map((by) => segment(node, node + by))).join(""));
    bundles.attr("stroke-width", ({ weight }) => (0.5 + 0.5 * weight) * (0.5 + size / 2)).attr("d", ({ demand, own }) =>
      own.map(([link]) => segment(...loaded[link], 3 * size * lane(link, demand))).join(""));
    bottlenecks.selectAll("path").data(drawing.bottlenecks).join("path").attr("stroke-width", 8 + 7 * size)
      .attr("d", ([from, to]) => segment(from, to));
    dots.attr("cx", (node) => at[node][0]).attr("cy", (node) => at[node][1]).attr("r", 0.8 + 2 * size);
    const placed = new Map();
    marks.attr("transform", ({ node }) => {
      placed.set(node, (placed.get(node) ?? -1) + 1);
      return `translate(${at[node][0] + 17 * Math.min(placed.get(node), 3)} ${at[node][1]})`;
    });
    const inView = d3.range(names.length).filter((node) => at[node].every((v, axis) => v > 0 && v < [width, height][axis]));
    labels.selectAll("text").data(inView.length <= width / 30 ? inView : []).join("text").text((node) => shortened(names[node]))
      .attr("x", (node) => at[node][0]).attr("y", (node) => at[node][1] - 12);
    const metres = d3.tickStep(0, 80 / (fit * view.k), 1);
    ruler.selectChildren().remove();
    ruler.append("path").attr("class", "scale").attr("d", `M2 ${height - 8}v4h${metres * fit * view.k}v-4`);
    ruler.append("text").attr("x", 2 + (metres * fit * view.k) / 2).attr("y", height - 9).text(`${figures(metres)} m`);
    showSet(active);
  }

  const zoom = d3.zoom().scaleExtent([1, 60]).translateExtent([[0, 0], [width, height]])
    // Until the reader has zoomed in, the wheel and one finger scroll the page.
    .filter((event) => (event.type === "wheel" ? event.ctrlKey : !event.touches || event.touches.length > 1 || view.k > 1))
    .on("zoom", (event) => { view = event.transform; place(); });
  svg.call(zoom).call(zoom.transform, view);
  const showRoute = (demand, shown) => groups.filter((k) => k === demand).attr("display", shown ? null : "none");
  return { showSet, showRoute };
}

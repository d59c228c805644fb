// Draws what drawing.py describes. Links are batched into few paths, so thousands of nodes stay quick.
const DEMAND_COLOURS = 8;
const demandColour = (demand) => `var(--d${demand})`;

// A line between two points, moved sideways.
function segment([x1, y1], [x2, y2], aside = 0) {
  const shift = aside / (Math.hypot(x2 - x1, y2 - y1) || 1);
  return `M${x1 + (y1 - y2) * shift} ${y1 + (x2 - x1) * shift}l${x2 - x1} ${y2 - y1}`;
}

function arrow(from, to, size) {
  const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
  const corner = (turn) => `L${to[0] - size * Math.cos(angle + turn)} ${to[1] - size * Math.sin(angle + turn)}`;
  return `${segment(from, to)}M${to.join(" ")}${corner(0.4)}${corner(-0.4)}z`;
}

// A route's links in groups of equal width. Demands that share a link lie side by side on it.
function bundles(routes, widest, sideBySide) {
  const heaviest = d3.max(routes.flat(), ([, rate]) => rate);
  const sharers = d3.group(routes.flat(), ([link]) => link);
  const lane = (use) => sharers.get(use[0]).indexOf(use) - (sharers.get(use[0]).length - 1) / 2;
  return routes.map((route) =>
    d3.groups(route, ([, rate]) => Math.ceil((2 * widest * rate) / heaviest)).map(([steps, uses]) =>
      ({ thickness: 0.5 + steps / 2, links: uses.map((use) => [use[0], sideBySide ? lane(use) : 0]) })));
}

function box(points) {
  const ranges = [0, 1].map((axis) => d3.extent(points, (point) => point[axis]));
  return {
    span: ranges.map(([low, high]) => high - low || 1e-9),
    middle: ranges.map((range) => d3.mean(range)),
    holds: (point) => ranges.every(([low, high], axis) => low <= point[axis] && point[axis] <= high),
  };
}

// With more demands than colours, they are `merged` into the total on each link.
function networkMap(svg, drawing, merged) {
  const { positions, names, loaded, routes, demands } = drawing;
  const width = Math.max(svg.node().clientWidth, 200);
  const whole = box(positions);
  const busy = box([...loaded, ...demands].flat().map((node) => positions[node]));
  const part = Math.max(...busy.span) / Math.max(...whole.span);
  // A few far-off nodes must not shrink the routes to a dot.
  const { span: [spanX, spanY], middle, holds } = part < 0.15 && part > 1e-7 ? busy : whole;
  const fit = Math.min((width - 50) / spanX, Math.max(200, Math.min(innerHeight - 260, 650)) / spanY, 1e4);
  const height = Math.max(spanY * fit + 70, 160);
  const room = Math.sqrt(((spanX * fit + 50) * height) / positions.filter(holds).length) / 36;
  const points = positions.map(([x, y]) => [width / 2 + (x - middle[0]) * fit, height / 2 - 4 - (y - middle[1]) * fit]);

  svg.attr("height", height).selectChildren().remove();
  const layers = ["jamming", "links", "bottlenecks", "routes", "nodes", "set", "labels", "ends", "ruler"];
  const [jamming, links, bottlenecks, flows, nodes, set, labels, ends, ruler] =
    layers.map((name) => svg.append(name === "links" || name === "set" ? "path" : "g").attr("class", name));

  const total = merged ? bundles([d3.rollups(routes.flat(), (uses) => d3.sum(uses, (use) => use[1]), (use) => use[0])], 9) : [];
  const groups = flows.selectAll("g").data([...total, ...bundles(routes, merged ? 3 : 4, !merged)]).join("g")
    .attr("stroke", (_, k) => demandColour(merged ? Math.min(k, 1) : k));
  const paths = groups.selectAll("path").data((own) => own).join("path");
  const dots = nodes.selectAll("circle").data(d3.range(names.length)).join("circle").attr("class", "node");
  dots.append("title").text((node) => names[node] + (positions[node].length > 2 ? `, ${positions[node][2]} m up` : ""));

  const endpoints = demands.flatMap((pair, demand) => pair.map((node, isTarget) => ({ node, isTarget, demand })));
  const byNode = d3.group(endpoints, (end) => end.node);
  const marks = ends.selectAll("g").data(merged ? [...byNode.values()].map((own) => own[0]) : endpoints).join("g");
  const half = ({ isTarget }) => (merged ? 4 + 2 * isTarget : 8);
  marks.append("rect").attr("class", "end")
    .attr("x", (end) => -half(end)).attr("y", (end) => -half(end))
    .attr("width", (end) => 2 * half(end)).attr("height", (end) => 2 * half(end))
    .attr("rx", ({ isTarget }) => (isTarget ? 1 : 8))
    .attr("stroke", ({ demand }) => demandColour(merged ? 0 : demand))
    .append("title").text(({ node }) => names[node]);
  if (!merged) marks.append("text").attr("dy", 3.5).text(({ demand }) => demand + 1);

  let view = d3.zoomIdentity;
  let at, size, active;
  const line = (pair, aside) => segment(at[Math.min(...pair)], at[Math.max(...pair)], aside);

  function showSet(chosen) {
    active = chosen;
    const pairs = (chosen ?? []).map((link) => loaded[link].map((node) => at[node]));
    svg.classed("stepping", Boolean(chosen));
    set.attr("d", pairs.map(([from, to]) => arrow(from, to, 2 + 5 * size)).join(""));
    jamming.selectAll("circle").data(pairs).join("circle")
      .attr("r", drawing.jamming_radius * fit * view.k)
      .attr("cx", ([from]) => from[0]).attr("cy", ([from]) => from[1]);
  }

  function place() {
    size = Math.min(1, room * view.k);
    at = points.map((point) => view.apply(point));
    links.attr("d", drawing.neighbours.flatMap((ahead, node) => ahead.map((by) => line([node, node + by]))).join(""));
    paths.attr("stroke-width", (bundle) => (bundle.thickness * (1 + size)) / 2)
      .attr("d", (bundle) => bundle.links.map(([link, lane]) => line(loaded[link], 3 * size * lane)).join(""));
    bottlenecks.selectAll("path").data(drawing.bottlenecks).join("path")
      .attr("stroke-width", 10 + 8 * size).attr("d", ([pair]) => line(pair));
    dots.attr("cx", (node) => at[node][0]).attr("cy", (node) => at[node][1]).attr("r", 0.8 + 2 * size);
    marks.attr("transform", (end) => `translate(${at[end.node][0] + 17 * byNode.get(end.node).indexOf(end)} ${at[end.node][1]})`);

    const inView = d3.range(names.length).filter((node) => at[node].every((v, axis) => v > 0 && v < [width, height][axis]));
    labels.selectAll("text").data(inView.length <= width / 20 ? inView : []).join("text")
      .text((node) => shortened(names[node]))
      .attr("x", (node) => at[node][0]).attr("y", (node) => at[node][1] - (byNode.has(node) && !merged ? 12 : 8));

    const metres = d3.tickStep(0, 80 / (fit * view.k), 1);
    const length = metres * fit * view.k;
    ruler.selectChildren().remove();
    ruler.append("path").attr("class", "scale").attr("d", `M2 ${height - 8}v4h${length}v-4`);
    ruler.append("text").attr("x", 2 + length / 2).attr("y", height - 9).text(`${figures(metres)} m`);
    showSet(active);
  }

  const [[left, right], [top, bottom]] = [width, height].map((side, axis) =>
    d3.extent([0, side, ...d3.extent(points, (point) => point[axis])]));
  const zoom = d3.zoom()
    .scaleExtent([Math.min(width / (right - left), height / (bottom - top)), 200])
    .translateExtent([[left, top], [right, bottom]])
    // Until the reader has zoomed in, one finger scrolls the page, as the wheel does.
    .filter((event) => (event.type === "wheel" ? event.ctrlKey : !event.touches || event.touches.length > 1 || view.k > 1))
    .wheelDelta((event) => -Math.max(-0.5, Math.min(0.5, event.deltaY / 50)))
    .on("zoom", (event) => {
      view = event.transform;
      place();
    });
  svg.call(zoom).call(zoom.transform, view);
  const showRoute = (demand, shown) => groups.nodes()[demand + total.length].setAttribute("display", shown ? "inline" : "none");
  return { showSet, showRoute };
}

// The texts on a map. Those that matter most are placed first, and the others where there is room.
const BOTTLENECKS_LABELLED = 5;

function drawLabels(layer, map) {
  const { viewport } = map;
  const bottlenecks = labelledBottlenecks(map);
  const ranks = bottlenecks.map((bottleneck, place) => ({
    text: place ? `#${bottleneck.rank + 1}` : `#${bottleneck.rank + 1}: ${percent(bottleneck.share)}`,
    kind: place ? "rank" : "rank foremost",
    at: halfway(...map.lineOf(bottleneck.pair)),
    gap: 3 + Math.max(map.markRadius(bottleneck), 9),
  }));
  const [strong, others] = nodeLabels(map);
  const texts = [...ranks.slice(0, 1), ...strong, ...ranks.slice(1), ...others].filter(({ at }) => viewport.holds(at));
  const arrows = [...bottlenecks.slice(0, 1).map(({ pair }) => pair), ...map.activeLinks().map((link) => map.network.links[link][0])];
  const dots = [...map.inView.map((node) => map.at[node]), ...arrows.map(map.lineOf).flatMap(pointsAlong)];
  const placed = placedTexts(texts, viewport.size, dots);

  layer.selectAll("rect").data(placed.filter(({ kind }) => kind === "rank foremost")).join("rect").lower()
    .attr("x", ({ x, half }) => x - half).attr("y", ({ y }) => y - 9)
    .attr("width", ({ half }) => 2 * half).attr("height", 18).attr("rx", 9);
  layer.selectAll("text").data(placed).join("text")
    .attr("class", ({ kind }) => kind).attr("x", ({ x }) => x).attr("y", ({ y }) => y + 4).text(({ text }) => text);
}

// The worst few, unless the reader has turned to something else.
function labelledBottlenecks(map) {
  const { network: { bottlenecks }, state: { step, selection } } = map;
  if (step !== null) return [];
  if (!isEmpty(selection)) return bottlenecks.filter(({ pair }) => pair === selection.pair);
  return bottlenecks.slice(0, BOTTLENECKS_LABELLED).filter((bottleneck) => map.markRadius(bottleneck) > 4);
}

// Those of the selected, active and gateway nodes, and those of the rest. A group too large for the map gets none.
function nodeLabels(map) {
  const { network, viewport, at, size } = map;
  const letters = d3.mean(map.inView, (node) => network.labels[node].length);
  const most = size > 0.6 ? (viewport.size[0] * viewport.size[1]) / (1500 + 350 * letters) : 10;
  const ifFew = (nodes) => {
    const seen = nodes.filter((node) => viewport.holds(at[node]));
    return seen.length <= most ? seen : [];
  };
  const selected = map.selectedNodes();
  const strong = new Set([
    ...selected.slice(0, "node" in map.state.selection ? 1 : 2),
    ...ifFew([...network.gateways]),
    ...ifFew(map.activeLinks().flatMap((link) => network.endsOfLink(link))),
    ...ifFew(selected),
  ]);
  const label = (node, kind) => ({ text: network.labels[node], kind, at: at[node], gap: 4 * size + (network.gateways.has(node) ? 6 : 2) });
  const others = ifFew(map.inView).filter((node) => !strong.has(node));
  return [[...strong].map((node) => label(node, "strong")), others.map((node) => label(node, "plain"))];
}

// Gives each text the free place around its point that hides the fewest dots. One with no free place is dropped.
function placedTexts(texts, [width, height], dots) {
  const placed = [];
  for (const text of texts) {
    const [half, [x, y], gap] = [3.5 * text.text.length + 4, text.at, text.gap];
    const meets = ([left, top], [otherLeft, otherTop], aside, above) =>
      Math.abs(left - otherLeft) < half + aside && Math.abs(top - otherTop) < above;
    const free = [[x, y - gap - 7], [x, y + gap + 7], [x + gap + half, y], [x - gap - half, y]]
      .filter(([left, top]) => left >= half && left <= width - half && top >= 8 && top <= height - 8)
      .filter((place) => !placed.some((other) => meets(place, [other.x, other.y], other.half, 14)));
    const best = d3.least(free, (place) => d3.sum(dots, (dot) => dot !== text.at && meets(place, dot, 1, 10)));
    if (best) placed.push({ ...text, x: best[0], y: best[1], half });
  }
  return placed;
}

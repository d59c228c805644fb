// Turns traffic into strands: lines of one colour and width, which lie side by side where they share two nodes.
const WIDEST_STRAND = 6;

// The strands of all traffic, or of one demand.
function strandsOf(plan, demand) {
  const { network } = plan;
  const ofDemand = (k) => plan.routeOf(k).map(([pair, rate]) => ({ pair, rate, colour: network.demandColour(k) }));
  const ofLink = ([pair, channel], link) => ({ pair, rate: plan.trafficOf(link), colour: network.channelColour(channel) });
  let strands;
  if (demand !== undefined) strands = ofDemand(demand);
  else if (network.colouredBy === "demand" && plan.routes.length) strands = d3.range(network.demands.length).flatMap(ofDemand);
  else if (network.colouredBy === "channel") strands = network.links.map(ofLink);
  else strands = plan.traffic.map((rate, pair) => ({ pair, rate, colour: network.demandColour(0) }));
  return inLanes(network, strands.filter(({ rate }) => rate > 0));
}

// Gives each strand its `width`, and how far `aside` to the right it lies. Traffic runs beside a cable, not over it.
function inLanes(network, strands) {
  const heaviest = d3.max(strands, ({ rate }) => rate);
  const cables = new Set(network.cables.map((ends) => network.code(ends)));
  for (const [code, sharers] of d3.group(strands, ({ pair }) => network.code(network.loaded[pair]))) {
    for (const strand of sharers) strand.width = Math.ceil(2 * WIDEST_STRAND * (strand.rate / heaviest) ** 0.6) / 2;
    let edge = cables.has(code) ? 3 : -d3.sum(sharers, ({ width }) => width + 0.6) / 2;
    for (const strand of sharers) {
      const [from, to] = network.loaded[strand.pair];
      strand.aside = Math.sign(to - from) * (edge + 0.3 + strand.width / 2);
      strand.boosted = network.boosts.has(code);
      edge += strand.width + 0.6;
    }
  }
  return strands;
}

// `lineOf` gives a pair's ends in pixels, and `size` shrinks the strands of a crowded map.
function drawStrands(layer, strands, lineOf, size) {
  const bundles = d3.groups(d3.sort(strands, ({ width }) => width), ({ colour, width, boosted }) => [colour, width, boosted].join());
  const roomForAll = strands.length < 300;
  layer.selectAll("g").data(bundles.map(([, own]) => own)).join((enter) => enter.append("g").html("<path/><path/>"))
    .style("color", ([{ colour }]) => colour)
    .attr("opacity", ([{ width }]) => (roomForAll ? 1 : Math.min(1, 0.15 + 0.3 * width)))
    .each(function (own) {
      const width = own[0].width * size;
      const lines = own.map(({ pair, aside }) => lineOf(pair).map((end, _, line) => shifted(end, line, 0, aside * size)));
      const head = 5 + 1.7 * width;
      const headed = lines.filter((line) => distance(...line) > 2 * head + 8 && (roomForAll || width > 2));
      d3.select(this.firstChild).attr("stroke-width", width).attr("class", own[0].boosted ? "strand boosted" : "strand")
        .attr("d", lines.map(shapes.line).join(""));
      d3.select(this.lastChild).attr("class", "heads")
        .attr("d", headed.map((line) => shapes.head(shifted(halfway(...line), line, head / 2), line, head)).join(""));
    });
}

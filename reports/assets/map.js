// The map: a network with its traffic and bottlenecks, the links of one step, and what is selected.
const BOTTLENECKS_MARKED = 10;
const LAYERS = ["jamming", "links", "bottlenecks", "routes", "worst-link", "focus", "cables", "nodes", "set", "labels"];

class NetworkMap {
  #drawnView = null;
  #drawingTime = 0;

  constructor(root, network, select) {
    Object.assign(this, { root, network, svg: root.select(".map") });
    this.points = network.positions.map(([x, y]) => [x, -y]);
    this.marks = network.names.map((_, node) => this.#markOf(node));
    this.plane = this.svg.append("g");
    this.layers = Object.fromEntries(LAYERS.map((name) => [name, this.plane.append("g").attr("class", name)]));
    this.ruler = this.svg.append("g").attr("class", "ruler");
    this.svg.append("svg").attr("class", "sight").attr("x", "50%").attr("y", "50%").append("path").attr("d", "M-9 0h18M0-9v18");

    const extents = extentsOf(network, this.points);
    root.select(".window").style("--aspect", (extents.home.span[0] + extents.unit) / (extents.home.span[1] + extents.unit));
    this.viewport = new Viewport(this.svg, extents, (ended) => this.#follow(ended));
    root.selectAll("[data-zoom]").on("click", ({ currentTarget }) => this.viewport.press(currentTarget.dataset.zoom));
    this.svg.on("click", (event) => select(this.#thingAt(d3.pointer(event), 14)));
    this.svg.on("keydown.select", ({ key }) => key === "Enter" && select({ node: this.#nodeAt(this.viewport.middle, Infinity) }));
    this.svg.on("pointermove", (event) => event.buttons || this.#hover(d3.pointer(event)));
  }

  // `state` has the plan, the step or null, and the selection: a node, a pair, a demand or nothing.
  show(state) {
    const { plan, selection } = state;
    if (plan !== this.state?.plan) this.strands = strandsOf(plan);
    if (plan !== this.state?.plan || selection !== this.state.selection) {
      const chosen = ({ pair }) => pair === selection.pair || this.network.loaded[pair].includes(selection.node);
      this.focus = "demand" in selection ? strandsOf(plan, selection.demand) : this.strands.filter(chosen);
    }
    this.state = state;
    if (this.viewport.size) this.#draw();
    else this.viewport.start();
  }

  revealSelection() { this.viewport.reveal(this.selectedNodes().map((node) => this.points[node])); }

  selectedNodes() {
    const { network, state: { selection: { node, pair, demand } } } = this;
    const nodes = this.focus.flatMap((strand) => network.loaded[strand.pair]);
    if (node !== undefined) nodes.unshift(node);
    if (pair !== undefined) nodes.unshift(...network.loaded[pair]);
    if (demand !== undefined) nodes.unshift(...network.endsOfDemand(demand).filter((end) => end.length === 1).flat());
    return [...new Set(nodes)];
  }

  #markOf(node) {
    const { network } = this;
    if (network.gateways.has(node)) return { kind: "gateway", colour: "var(--ink)" };
    const [sends, receives] = [0, 1].map((side) => network.demandsAt(node, side));
    const own = [...sends, ...receives];
    if (!own.length) return { kind: "relay", colour: "var(--quiet)" };
    const kind = [sends.length && "source", receives.length && "target"].filter(Boolean).join(" ");
    return { kind, colour: network.colouredBy === "demand" && own.length === 1 ? network.demandColour(own[0]) : "var(--ink)" };
  }

  // A map that is slow to draw is moved as a picture, and drawn again when the move ends.
  #follow(ended) {
    const { view } = this.viewport;
    if (view === this.#drawnView) return;
    if (ended || this.#drawingTime < 25) return this.#draw();
    const [x, y] = view.apply(this.#drawnView.invert([0, 0]));
    this.plane.attr("transform", `translate(${x} ${y}) scale(${view.k / this.#drawnView.k})`);
  }

  #draw() {
    const started = performance.now();
    const { viewport, state, layers } = this;
    if (viewport.view !== this.#drawnView) {
      this.#drawnView = viewport.view;
      this.at = this.points.map((point) => viewport.view.apply(point));
      this.inView = d3.range(this.at.length).filter((node) => viewport.holds(this.at[node], -8));
      const spacing = Math.sqrt((viewport.size[0] * viewport.size[1]) / (this.inView.length || 1));
      this.size = Math.max(this.inView.length > 300 ? 0.3 : 0.6, Math.min(1, spacing / 50, (viewport.unit * viewport.view.k) / 24));
      this.plane.attr("transform", null);
      this.#drawLinks();
      this.#drawNodes();
      this.#drawBottlenecks();
      this.#drawRuler();
      this.drawnStrands = null;
    }
    if (this.drawnStrands !== this.strands) this.#drawStrands(layers.routes, (this.drawnStrands = this.strands), Math.max(this.size, 0.6));
    this.svg.classed("stepping", state.step !== null).classed("selecting", !isEmpty(state.selection));
    this.#drawFocus();
    this.#drawStep();
    drawLabels(layers.labels, this);
    this.#drawingTime = performance.now() - started;
  }

  #line(ends) { return [this.at[ends[0]], this.at[ends[1]]]; }
  lineOf = (pair) => this.#line(this.network.loaded[pair]);
  #mayBeSeen(ends) {
    const [from, to] = this.#line(ends);
    return this.viewport.size.every((side, axis) => Math.max(from[axis], to[axis]) > 0 && Math.min(from[axis], to[axis]) < side);
  }

  // Fills a layer with paths, each given as its class, its data and optionally its colour.
  #fill(layer, paths) {
    this.layers[layer].selectChildren("path").data(paths).join("path")
      .attr("class", ([name]) => name).attr("d", ([, parts]) => parts.join("")).style("color", ([, , colour]) => colour);
  }

  #drawStrands(layer, strands, size) {
    drawStrands(layer, strands.filter(({ pair }) => this.#mayBeSeen(this.network.loaded[pair])), this.lineOf, size);
  }

  #drawLinks() {
    const { network } = this;
    const lines = (pairs) => pairs.filter((ends) => this.#mayBeSeen(ends)).map((ends) => shapes.line(this.#line(ends)));
    const plain = network.boosts.size ? network.radioPairs.filter((ends) => !network.boosts.has(network.code(ends))) : network.radioPairs;
    this.#fill("links", [["radio", lines(plain)], ["radio boosted", lines(network.boosted)]]);
    this.#fill("cables", [["cable", lines(network.cables)], ["core", lines(network.cables)]]);
    this.svg.style("--size", this.size);
  }

  #drawNodes() {
    const ends = this.inView.filter((node) => this.marks[node].kind !== "relay");
    // A few ends must not get lost among many relays.
    const endSize = ends.length <= 30 ? 1 : this.size;
    const radius = 0.6 + 3.4 * endSize;
    this.svg.style("--end-size", endSize);
    const outline = {
      relay: shapes.dot,
      source: (at) => shapes.ring(at, radius),
      target: (at) => shapes.square(at, radius),
      "source target": (at) => shapes.square(at, 1.35 * radius) + shapes.ring(at, 0.6 * radius),
      gateway: (at) => shapes.diamond(at, 4.5 + radius),
    };
    const groups = d3.flatGroup(this.inView, (node) => this.marks[node].kind, (node) => this.marks[node].colour);
    const paths = groups.map(([kind, colour, nodes]) => [kind, nodes.map((node) => outline[kind](this.at[node])), colour]);
    const guessed = this.network.partlyPlaced ? this.inView.filter((node) => this.network.unplaced.has(node)) : [];
    paths.push(["unplaced", guessed.map((node) => shapes.ring(this.at[node], 3 + 2 * radius))]);
    this.#fill("nodes", d3.sort(paths, ([kind]) => Object.keys(outline).indexOf(kind)));
  }

  // A mark's area is its link's share of the price, however long the link is.
  markRadius({ share }) { return 22 * Math.sqrt(share / this.network.bottlenecks[0].share); }

  #drawBottlenecks() {
    this.layers.bottlenecks.selectAll("circle").data(this.network.bottlenecks.slice(0, BOTTLENECKS_MARKED)).join("circle")
      .attr("class", ({ rank }) => (rank ? null : "worst")).attr("r", (bottleneck) => this.markRadius(bottleneck))
      .attr("transform", ({ pair }) => `translate(${halfway(...this.lineOf(pair))})`);
    const worst = this.network.bottlenecks.slice(0, 1);
    this.#fill("worst-link", worst.map(({ pair }) => ["arrows", [shapes.arrow(this.lineOf(pair), 12, 6)], "var(--alarm)"]));
  }

  #drawFocus() {
    const { node, pair } = this.state.selection;
    const halo = [];
    if (node !== undefined) halo.push(shapes.dot(this.at[node]));
    if (pair !== undefined) halo.push(shapes.line(this.lineOf(pair)));
    this.#fill("focus", [[node === undefined ? "halo" : "halo wide", halo]]);
    this.#drawStrands(this.layers.focus, this.focus, Math.max(this.size, 0.8));
  }

  activeLinks() { return this.state.plan.sets[this.state.step]?.[1] ?? []; }

  #drawStep() {
    const { network, size } = this;
    const active = this.activeLinks().map((link) => network.links[link]);
    const colourOf = (channel) => (network.manyChannels ? network.channelColour(channel) : "var(--ink)");
    const arrows = [];
    for (const sharers of d3.group(active, ([pair]) => network.code(network.loaded[pair])).values()) {
      sharers.forEach(([pair, channel], lane) => {
        const [from, to] = network.loaded[pair];
        const aside = Math.sign(to - from) * 9 * size * (lane - (sharers.length - 1) / 2);
        const line = this.lineOf(pair).map((end, _, both) => shifted(end, both, 0, aside));
        arrows.push([channel, shapes.arrow(line, 3 + 7 * size, 7 * size)]);
      });
    }
    const byChannel = d3.groups(arrows, ([channel]) => channel);
    this.#fill("set", byChannel.map(([channel, own]) => ["arrows", own.map(([, d]) => d), colourOf(channel)]));

    const senders = network.jamming_radius === null ? [] : active.flatMap(([pair, channel]) =>
      network.loaded[pair].slice(0, network.acks ? 2 : 1).map((node) => ({ node, channel, boost: network.boost(pair) })));
    this.layers.jamming.selectAll("circle").data(senders).join("circle")
      .attr("r", ({ boost }) => boost * network.jamming_radius * this.viewport.view.k)
      .attr("transform", ({ node }) => `translate(${this.at[node]})`).style("color", ({ channel }) => colourOf(channel));
  }

  #drawRuler() {
    const { network, viewport: { view, size: [width, height] } } = this;
    this.ruler.selectChildren().remove();
    if (this.inView.length < network.names.length) {
      this.ruler.append("text").attr("class", "count").attr("x", width - 8).attr("y", height - 8)
        .text(`${this.inView.length.toLocaleString("en")} of ${counted(network.names.length, "node")} in view`);
    }
    if (network.unplaced.size === network.names.length) return;
    const metres = d3.tickStep(0, 80 / view.k, 1);
    this.ruler.append("path").attr("d", `M10 ${height - 12}v4h${metres * view.k}v-4`);
    this.ruler.append("text").attr("x", 10 + (metres * view.k) / 2).attr("y", height - 14).text(`${figures(metres)} m`);
  }

  // Of several nodes on one spot, each click selects the next.
  #nodeAt(pixel, reach) {
    const nearest = d3.least(this.inView, (node) => distance(this.at[node], pixel));
    if (nearest === undefined || distance(this.at[nearest], pixel) > reach) return undefined;
    const stacked = this.inView.filter((node) => distance(this.at[node], this.at[nearest]) < 1);
    return stacked[(stacked.indexOf(this.state.selection.node) + 1) % stacked.length];
  }

  #thingAt(pixel, reach) {
    const away = ({ pair }) => distanceToLine(pixel, this.lineOf(pair));
    const [node, near] = [this.#nodeAt(pixel, reach), this.strands.filter((strand) => away(strand) < reach / 2)];
    if (node !== undefined && (!near.length || distance(this.at[node], pixel) < 0.7 * reach)) return { node };
    return near.length ? { pair: d3.least(near, (strand) => away(strand) - strand.width).pair } : {};
  }

  #hover(pixel) {
    const node = this.#nodeAt(pixel, 10);
    this.root.select(".window").attr("title", this.network.names[node] ?? null).classed("pointing", node !== undefined);
  }
}

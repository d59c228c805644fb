// What drawing.py describes, with its defaults filled in and indexed for the map, the chart and the details.
// A pair is a place in `loaded`, a link one in `links`, and a step is a slot of the frame or a set of the schedule.
const COLOURS = 8;
const WIRED = -1;
const figures = d3.format(",.3~r");
const percent = (share) => `${figures(100 * share)}%`;
const mbps = (rate) => `${figures(rate)} Mbit/s`;
const counted = (amount, noun) => `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const isEmpty = (selection) => Object.keys(selection).length === 0;

// For each of `count` keys, the places of the items that have it.
function indexed(count, items, keysOf) {
  const places = Array.from({ length: count }, () => []);
  items.forEach((item, place) => keysOf(item).forEach((key) => places[key].push(place)));
  return places;
}

function totals(count, entries) {
  const sums = new Array(count).fill(0);
  for (const [key, amount] of entries) sums[key] += amount;
  return sums;
}

class Network {
  constructor(drawing) {
    Object.assign(this, drawing);
    const nodes = this.names.length;
    this.labels ??= this.names;
    this.terminals ??= this.names.map((_, node) => [node]);
    this.links ??= this.loaded.map((_, pair) => [pair, 0, null]);
    this.unplaced = new Set(this.unplaced);
    this.gateways = new Set(this.gateways);
    this.radioPairs = this.neighbours.flatMap((ahead, node) => ahead.map((by) => [node, node + by]));
    this.pairsAt = indexed(nodes, this.loaded, (ends) => ends);
    this.linksOf = indexed(this.loaded.length, this.links, ([pair]) => [pair]);
    this.terminalsAt = indexed(nodes, this.terminals, (members) => members);
    this.demandsByEnd = [0, 1].map((side) => indexed(this.terminals.length, this.demands, (ends) => [ends[side]]));
    this.boosts = new Map(this.boosted.map(([first, second, boost]) => [this.code([first, second]), boost]));
    this.bottlenecks = this.bottlenecks.map(([ends, share], rank) => ({ pair: this.pairBetween(ends), share, rank }));
    this.plans = [this.frame && new Plan(this, this.frame, true), new Plan(this, drawing, false)].filter(Boolean);
  }

  get manyChannels() { return this.channels.length > 1; }
  get partlyPlaced() { return this.unplaced.size > 0 && this.unplaced.size < this.names.length; }
  // Colours tell channels apart if there are several, and otherwise demands, as long as there are enough.
  get colouredBy() {
    if (this.manyChannels) return this.channels.length <= COLOURS ? "channel" : "nothing";
    return this.demands.length <= COLOURS && !this.gateways.size ? "demand" : "nothing";
  }

  channelColour(channel) {
    if (channel === WIRED) return "var(--quiet)";
    const count = this.channels.length;
    return count <= COLOURS ? `var(--d${channel})` : `oklch(62% 0.15 ${(360 * channel) / count + 240})`;
  }
  demandColour(demand) { return `var(--d${this.colouredBy === "demand" ? demand : 0})`; }

  // The same number for both directions between two nodes.
  code([first, second]) { return Math.min(first, second) * this.names.length + Math.max(first, second); }
  boost(pair) { return this.boosts.get(this.code(this.loaded[pair])) ?? 1; }
  hasCable(pair) { return this.linksOf[pair].some((link) => this.links[link][1] === WIRED); }
  pairBetween([from, to]) { return this.pairsAt[from].find((pair) => this.loaded[pair][1] === to); }
  endsOfLink(link) { return this.loaded[this.links[link][0]]; }
  endsOfDemand(demand) { return this.demands[demand].map((end) => this.terminals[end]); }
  // Side 0 is a link's transmitter or a demand's source, and side 1 the other end.
  demandsAt(node, side) { return this.terminalsAt[node].flatMap((end) => this.demandsByEnd[side][end]); }
  pairsFrom(node, side) { return this.pairsAt[node].filter((pair) => this.loaded[pair][side] === node); }
  linksAt(node, side) { return this.pairsFrom(node, side).flatMap((pair) => this.linksOf[pair]); }
  neighboursOf(node) {
    const pairs = [...this.radioPairs, ...this.cables].filter((ends) => ends.includes(node));
    return [...new Set(pairs.map(([first, second]) => first + second - node))];
  }

  pairName(pair) { return this.loaded[pair].map((node) => this.labels[node]).join(" → "); }
  linkName(link) { return this.pairName(this.links[link][0]) + (this.manyChannels ? ` on ${this.medium(link)}` : ""); }
  medium(link) {
    const [, channel] = this.links[link];
    if (channel === WIRED) return "cable";
    return this.manyChannels ? `channel ${this.channels[channel]}` : "radio";
  }
  demandName(demand) {
    return this.endsOfDemand(demand).map((nodes) => {
      if (nodes.length <= 2) return nodes.map((node) => this.labels[node]).join(" or ");
      return `any of ${nodes.length} ${nodes.every((node) => this.gateways.has(node)) ? "gateways" : "nodes"}`;
    }).join(" → ");
  }
}

class Plan {
  #stepsOf;

  constructor(network, { objective, routes, sets, omitted, traffic, airtime }, isFrame) {
    Object.assign(this, { network, objective, routes, sets, omitted, isFrame });
    this.noun = isFrame ? "slot" : "set";
    this.length = sets.length + omitted;
    this.traffic = traffic ?? totals(network.loaded.length, routes.flat());
    this.airtime = airtime ?? totals(network.links.length, sets.flatMap(([share, links]) => links.map((link) => [link, share])));
  }

  // Slots count from 0, as in the frame's table, and sets from 1.
  number(step) { return this.isFrame ? step : step + 1; }
  // The next or the previous step. Between the last and the first comes null, which is all of them together.
  stepFrom(step, by) {
    const place = ((step ?? -1) + by + this.sets.length + 1) % (this.sets.length + 1);
    return place === this.sets.length ? null : place;
  }
  stepsOf(link) { return (this.#stepsOf ??= indexed(this.network.links.length, this.sets, ([, links]) => links))[link]; }
  stepsOfAll(links) { return d3.sort(new Set(links.flatMap((link) => this.stepsOf(link)))); }
  uses(pair) { return this.traffic[pair] > 0 || this.network.linksOf[pair].some((link) => this.onAir(link)); }
  onAir(link) { return this.airtime[link] > 0 && this.network.links[link][1] !== WIRED; }
  timeOnAir(links) { return d3.sum(links.filter((link) => this.onAir(link)), (link) => this.airtime[link]); }
  delivered(demand) { return this.objective * (this.network.weights?.[demand] ?? 1); }

  // The traffic of a pair, shared among its parallel links by what each can carry.
  trafficOf(link) {
    const supply = (each) => this.airtime[each] * (this.network.links[each][2] ?? 1);
    const [pair] = this.network.links[link];
    return (this.traffic[pair] * supply(link)) / (d3.sum(this.network.linksOf[pair], supply) || 1);
  }

  // Pairs with their Mbit/s. If the drawing has no routes, it is all traffic on the ways between the demand's ends.
  routeOf(demand) {
    if (this.routes.length) return this.routes[demand];
    const [ahead, behind] = this.network.endsOfDemand(demand).map((nodes, side) => this.reachable(nodes, [side]));
    return [...d3.intersection(ahead, behind)].map((pair) => [pair, this.traffic[pair]]);
  }

  // The pairs with traffic that can be reached from some nodes: with the flow (side 0), against it (1), or both.
  reachable(starts, sides) {
    const [nodes, pairs] = [new Set(starts), new Set()];
    for (const node of nodes) {
      for (const pair of sides.flatMap((side) => this.network.pairsFrom(node, side)).filter((each) => this.traffic[each] > 0)) {
        pairs.add(pair);
        for (const end of this.network.loaded[pair]) nodes.add(end);
      }
    }
    return [...pairs];
  }
}

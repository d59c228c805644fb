// The panel about what is selected: a node, a link or a demand. With nothing selected, it lists the demands.
const MOST_LISTED = 40;

// Rising whole numbers as runs `[first, last]`.
function runsOf(numbers) {
  const runs = [];
  for (const number of numbers) {
    if (runs.at(-1)?.[1] === number - 1) runs.at(-1)[1] = number;
    else runs.push([number, number]);
  }
  return runs;
}

class Details {
  constructor(root, network, change, leadTo) {
    Object.assign(this, { network, change, leadTo, panel: root.select(".details"), summary: root.select(".summary") });
  }

  show({ plan, selection }) {
    if (plan === this.plan && selection === this.selection) return;
    Object.assign(this, { plan, selection });
    const hadFocus = this.panel.node().contains(document.activeElement);
    this.panel.classed("selected", !isEmpty(selection)).selectChildren().remove();
    if ("node" in selection) this.summary.text(this.#node(selection.node));
    else if ("pair" in selection) this.summary.text(this.#pair(selection.pair));
    else if ("demand" in selection) this.summary.text(this.#demand(selection.demand));
    else this.summary.text(this.#overview());
    this.panel.node().scrollTop = 0;
    if (hadFocus) this.panel.select("h2").attr("tabindex", -1).node().focus({ preventScroll: true });
  }

  // Each of these four fills the panel, and returns the gist, which is shown above the map.
  #overview() {
    const { network } = this;
    this.panel.append("h2").text("Demands");
    this.#note("Select one to see its route, or find a node to see its own.");
    this.#demandTable(d3.range(network.demands.length));
    return "Select a node or a link to see its load and when it transmits.";
  }

  #node(node) {
    const { network, plan } = this;
    const [sent, received] = [0, 1].map((side) => d3.sum(network.pairsFrom(node, side), (pair) => plan.traffic[pair]));
    const [sending, receiving] = [0, 1].map((side) => plan.stepsOfAll(network.linksAt(node, side)));
    const demands = [0, 1].map((side) => network.demandsAt(node, side));
    const radioTime = plan.timeOnAir([0, 1].flatMap((side) => network.linksAt(node, side)));
    const radios = network.radios?.[node] ?? 1;
    const height = network.positions[node][2];
    this.#heading(`Node ${network.names[node]}`);
    this.#note([
      network.gateways.has(node) && "A gateway.",
      demands[0].length && `The source of ${counted(demands[0].length, "demand")}.`,
      demands[1].length && `The target of ${counted(demands[1].length, "demand")}.`,
      network.radios && `It has ${counted(radios, "radio")}.`,
      network.unplaced.has(node) ? "Its position is not known." : height !== undefined && `It is ${height} m up.`,
    ]);
    this.#facts([["Sends", mbps(sent)], ["Receives", mbps(received)], ["Radio busy", percent(radioTime / radios)]]);
    this.#steps("Transmits", sending);
    this.#steps("Receives", receiving);

    const used = d3.sort(network.pairsAt[node].filter((pair) => plan.uses(pair)), (pair) => -plan.traffic[pair]);
    this.#table(["Link", "Mbit/s", `${capitalised(plan.noun)}s`], used, (pair) => ({ pair }), (pair) => [
      network.pairName(pair), figures(plan.traffic[pair]),
      this.#stepsInBrief(plan.stepsOfAll(network.linksOf[pair]), 2) || (network.hasCable(pair) ? "cable" : "–"),
    ]);
    const idle = d3.difference(network.neighboursOf(node), used.flatMap((pair) => network.loaded[pair]));
    this.#buttons("Idle links to", [...idle], (other) => network.labels[other], (other) => this.leadTo({ node: other }));
    this.#demandTable(demands.flat());
    let turns = sending.length ? `transmits in ${this.#stepsNamed(sending)}` : "never transmits by radio";
    const airtime = plan.timeOnAir(network.linksAt(node, 0));
    if (plan.omitted && airtime) turns = `transmits for ${percent(airtime)} of the time`; // Its steps may not all be here.
    return `Node ${network.labels[node]} sends ${mbps(sent)}, and ${turns}.`;
  }

  #pair(pair) {
    const { network, plan } = this;
    const [from, to] = network.loaded[pair];
    const bottleneck = network.bottlenecks.find((each) => each.pair === pair);
    const links = network.linksOf[pair].filter((link) => plan.airtime[link] > 0);
    const placed = !network.unplaced.has(from) && !network.unplaced.has(to);
    const length = Math.hypot(...network.positions[from].map((value, axis) => value - network.positions[to][axis]));
    const ofWhat = plan.noun === "slot" ? " of the ideal schedule" : "";
    const rank = bottleneck && `Bottleneck #${bottleneck.rank + 1}${ofWhat}, with a price share of ${percent(bottleneck.share)}.`;
    this.#heading(`Link ${network.pairName(pair)}`);
    this.#note([rank, network.boost(pair) > 1 && `By radio it is boosted to ${figures(network.boost(pair))} times the reach.`]);
    this.#facts([["Carries", mbps(plan.traffic[pair])], placed && ["Length", `${figures(length)} m`]]);
    if (links.length) {
      this.#table(["By", "Rate, Mbit/s", "On for"], links, null, (link) =>
        [network.medium(link), network.links[link][2] === null ? "–" : figures(network.links[link][2]), percent(plan.airtime[link])]);
    }
    if (!links.length || plan.timeOnAir(links)) this.#steps("Transmits", plan.stepsOfAll(links));
    this.#buttons("Nodes", [from, to], (node) => network.names[node], (node) => this.leadTo({ node }));
    const users = plan.routes.map((route) => route.find(([each]) => each === pair)?.[1]);
    this.#demandTable(d3.range(users.length).filter((demand) => users[demand]), (demand) => users[demand]);
    return `${network.pairName(pair)} carries ${mbps(plan.traffic[pair])}. ${rank ?? ""}`;
  }

  #demand(demand) {
    const { network, plan } = this;
    const route = d3.sort(plan.routeOf(demand), ([, rate]) => -rate);
    const rates = new Map(route);
    this.#heading(`Demand ${network.demandName(demand)}`);
    this.#facts([["Gets", mbps(plan.delivered(demand))], network.weights && ["Weight or load", figures(network.weights[demand])]]);
    if (!plan.routes.length) {
      this.#note([
        "The routes are too many for this page, so these are all the loaded links between its ends, with their total traffic.",
        "The solution file has each route.",
      ]);
    }
    this.#table(["Link", "Mbit/s"], [...rates.keys()], (pair) => ({ pair }), (pair) => [network.pairName(pair), figures(rates.get(pair))]);
    return `${network.demandName(demand)} gets ${mbps(plan.delivered(demand))}.`;
  }

  #heading(text) {
    this.panel.append("button").attr("class", "close").attr("aria-label", "Clear the selection").attr("title", "Clear (Esc)").text("×")
      .on("click", () => this.change({ selection: {} }));
    this.panel.append("h2").text(text);
  }

  #note(sentences) { this.panel.append("p").attr("class", "note").text([sentences].flat().filter(Boolean).join(" ")); }

  #facts(facts) {
    const items = this.panel.append("dl").attr("class", "facts").selectAll("div").data(facts.filter(Boolean)).join("div");
    items.append("dt").text(([name]) => name);
    items.append("dd").text(([, value]) => value);
  }

  #buttons(lead, items, textOf, act) {
    if (!items.length) return;
    const line = this.panel.append("p").attr("class", "choices");
    line.append("span").text(lead);
    line.selectAll("button").data(items.slice(0, MOST_LISTED)).join("button").text(textOf).on("click", (_, item) => act(item));
    if (items.length > MOST_LISTED) line.append("span").text("and more");
  }

  #runName = ([first, last]) => [...new Set([first, last])].map((step) => this.plan.number(step)).join("–");
  #stepsNamed(steps) { return `${this.plan.noun}${steps.length === 1 ? "" : "s"} ${this.#stepsInBrief(steps, 6)}`; }
  #stepsInBrief(steps, most) {
    const runs = runsOf(steps);
    const named = runs.slice(0, most).map(this.#runName).join(", ");
    return runs.length > most ? `${named} and more` : named;
  }

  #steps(verb, steps) {
    const { noun, omitted } = this.plan;
    const lead = `${verb} in ${counted(steps.length, noun)}${omitted ? " of those shown" : ""}`;
    if (!steps.length) this.panel.append("p").attr("class", "choices").text(lead);
    this.#buttons(`${lead}:`, runsOf(steps), this.#runName, ([step]) => this.change({ step }));
  }

  // The first cell of a row leads to what `selectionOf` gives, if that is not null.
  #table(headings, items, selectionOf, cellsOf) {
    if (!items.length) return d3.selectAll([]);
    const table = this.panel.append("table");
    const kind = (_, column) => (column ? "number" : null);
    table.append("thead").append("tr").selectAll("th").data(headings).join("th").attr("scope", "col").attr("class", kind).text(String);
    const rows = table.append("tbody").selectAll("tr").data(items.slice(0, MOST_LISTED)).join("tr");
    rows.selectAll("td").data(cellsOf).join("td").attr("class", kind).each(function (text, column) {
      (column || !selectionOf ? d3.select(this) : d3.select(this).append("button")).text(text);
    });
    if (selectionOf) rows.classed("leads", true).on("click", (_, item) => this.leadTo(selectionOf(item)));
    if (items.length > MOST_LISTED) this.#note(`And ${(items.length - MOST_LISTED).toLocaleString("en")} more.`);
    return rows;
  }

  #demandTable(demands, rateOf = (demand) => this.plan.delivered(demand)) {
    const { network } = this;
    const rows = this.#table(["Demand", "Mbit/s"], d3.sort(demands, (demand) => -rateOf(demand)), (demand) => ({ demand }),
      (demand) => [network.demandName(demand), figures(rateOf(demand))]);
    if (network.colouredBy === "demand") rows.classed("coloured", true).style("--colour", (demand) => network.demandColour(demand));
  }
}

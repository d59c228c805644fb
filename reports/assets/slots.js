// The chart with a row for each node and a column for each step. Only the part in view is drawn.
const ROW = 18;
const NARROWEST = { slot: 7, set: 4 };

class SlotChart {
  constructor(root, network, change) {
    Object.assign(this, { network, change, box: root.select(".slots").node(), svg: root.select(".slots svg") });
    this.letters = d3.max(network.labels, (label) => label.length);
    this.left = Math.max(36, 12 + 7 * Math.min(this.letters, 18));
    d3.select(this.box).on("scroll", () => this.#draw()).on("keydown", (event) => this.#press(event));
    this.svg.on("click", (event) => this.#click(this.#cellAt(d3.pointer(event))));
    this.svg.on("pointermove", (event) => (this.box.title = this.#describe(this.#cellAt(d3.pointer(event)))));
    // Drawing can add a scroll bar, and an observer must not resize what it observes.
    new ResizeObserver(() => requestAnimationFrame(() => this.#draw())).observe(this.box);
  }

  show(state) {
    const [{ network, box }, { plan, selection }, before] = [this, state, this.state];
    this.state = state;
    if (plan !== before?.plan) {
      const onAir = (pair) => network.linksOf[pair].some((link) => plan.onAir(link));
      this.rows = d3.range(network.names.length).filter((node) => network.pairsAt[node].some(onAir));
      box.hidden = !this.rows.length;
      box.firstChild.style.height = `${ROW * (this.rows.length + 1)}px`;
    }
    this.#layOut();
    this.chosen = network.loaded[selection.pair] ?? [selection.node];
    this.#scrollToChoice();
    this.#draw();
  }

  // Keeps the selected node in view, or else a transmitter of the step; and the step, or else one in which the node sends.
  #scrollToChoice() {
    const { network, box, edges, chosen: [node], state: { plan, step, selection } } = this;
    const senders = node === undefined ? (plan.sets[step]?.[1] ?? []).map((link) => network.endsOfLink(link)[0]) : [node];
    const links = network.linksOf[selection.pair] ?? (node === undefined ? [] : network.linksAt(node, 0));
    const rows = senders.map((sender) => d3.bisectLeft(this.rows, sender)).filter((row, k) => this.rows[row] === senders[k]);
    const steps = step === null ? plan.stepsOfAll(links) : [step];
    box.scrollTop = showingOne(rows.map((row) => [ROW * row, ROW * (row + 1)]), box.scrollTop, box.clientHeight - ROW);
    box.scrollLeft = showingOne(steps.map((k) => [edges[k], edges[k + 1]]), box.scrollLeft, box.clientWidth - this.left);
  }

  #layOut() {
    const { plan } = this.state;
    const perShare = (this.box.clientWidth - this.left - 1) / d3.sum(plan.sets, ([share]) => share);
    this.edges = [0, ...d3.cumsum(plan.sets, ([share]) => Math.max(share * perShare, NARROWEST[plan.noun]))];
    this.box.firstChild.style.width = `${Math.floor(this.left + this.edges.at(-1))}px`;
  }

  // For each step in which a node is in a link: those links, and whether it transmits on each.
  #turns(node) {
    const turns = [0, 1].flatMap((side) => this.network.linksAt(node, side).flatMap((link) =>
      this.state.plan.stepsOf(link).map((step) => ({ step, link, sends: side === 0 }))));
    return d3.group(turns, ({ step }) => step);
  }

  // Where a step's column and a row begin, in the part that is in view.
  #x(step) { return this.left + this.edges[step] - this.box.scrollLeft; }
  #y(row) { return ROW * (row + 1) - this.box.scrollTop; }
  #middle(step) { return (this.#x(step) + this.#x(step + 1)) / 2; }

  #path(name, parts) { return this.svg.append("path").attr("class", name).attr("d", parts.join("")); }
  #text(name, content, x, top) { this.svg.append("text").attr("class", name).attr("x", x).attr("y", top + 13).text(content); }

  #draw() {
    this.#layOut();
    const { network, box, left, state: { plan, step } } = this;
    const [width, height] = [box.clientWidth, box.clientHeight];
    const steps = d3.range(plan.sets.length).filter((k) => this.#x(k + 1) > left && this.#x(k) < width);
    const rows = d3.range(Math.floor(box.scrollTop / ROW), Math.min((box.scrollTop + height) / ROW, this.rows.length));
    const chosen = rows.filter((row) => this.chosen.includes(this.rows[row]));
    const chosenUpTo = (right) => chosen.map((row) => shapes.block(0, this.#y(row), right, this.#y(row + 1)));
    this.svg.attr("width", width).attr("height", height).selectChildren().remove();

    this.#path("lines", rows.map((row) => `M0 ${this.#y(row + 1)}H${width}`));
    this.#path("lines", steps.map((k) => `M${pixels(this.#x(k + 1))} 0V${height}`));
    this.#drawCells(rows, steps);
    this.#path("outline", chosenUpTo(width + 1));
    if (step !== null) this.#path("outline", [shapes.block(this.#x(step) + 0.5, 0, this.#x(step + 1) - 0.5, height + 1)]);

    this.#path("margin", [shapes.block(0, 0, left, height)]);
    this.#path("chosen", chosenUpTo(left));
    for (const row of rows) {
      this.#text(chosen.includes(row) ? "node strong" : "node", network.labels[this.rows[row]], left - 6, this.#y(row));
    }
    this.#path("margin", [shapes.block(0, 0, width, ROW)]);
    this.#text("node corner", capitalised(plan.noun), left - 6, 0);
    for (const k of this.#numbered(steps)) this.#text(k === step ? "step strong" : "step", plan.number(k), this.#middle(k), 0);
  }

  // A node with several radios shares its cell among its links. A wide cell names the receiver.
  #drawCells(rows, steps) {
    const { network } = this;
    const cells = rows.flatMap((row) => [...this.#turns(this.rows[row])]
      .filter(([step]) => step >= steps[0] && step <= steps.at(-1))
      .flatMap(([, turns]) => turns.map((turn, part) => ({ ...turn, row, part, parts: turns.length }))));
    const outline = ({ step, row, part, parts }) => {
      const [top, bottom] = [part, part + 1].map((edge) => this.#y(row) + 2 + ((ROW - 4) * edge) / parts);
      return shapes.block(this.#x(step) + 1, top, this.#x(step + 1) - 1, bottom);
    };
    for (const [sends, channel, own] of d3.flatGroup(cells, (cell) => cell.sends, ({ link }) => network.links[link][1])) {
      this.#path(sends ? "sends" : "receives", own.map(outline)).style("color", network.channelColour(channel));
    }
    for (const { step, link, row, sends, parts } of cells) {
      if (!sends || parts > 1 || this.#x(step + 1) - this.#x(step) < 6 * this.letters + 4) continue;
      this.#text("receiver", network.labels[network.endsOfLink(link)[1]], this.#middle(step), this.#y(row) - 0.5);
    }
  }

  // The steps whose numbers head their columns: the current one, and round ones as far as there is room.
  #numbered(steps) {
    const { plan, step } = this.state;
    const room = 8 + 6.5 * String(plan.length).length;
    const stride = (k) => [1, 2, 5, 10, 20].find((count) => count * (this.#x(k + 1) - this.#x(k)) >= room);
    const isClear = (k) => step === null || Math.abs(this.#middle(k) - this.#middle(step)) >= room;
    return steps.filter((k) => this.#middle(k) > this.left && (k === step || (plan.number(k) % stride(k) === 0 && isClear(k))));
  }

  #cellAt([x, y]) {
    const step = d3.bisect(this.edges, x - this.left + this.box.scrollLeft) - 1;
    return {
      step: x > this.left && step < this.state.plan.sets.length ? step : undefined,
      node: y > ROW ? this.rows[Math.floor((y + this.box.scrollTop) / ROW) - 1] : undefined,
    };
  }

  #click({ step, node }) {
    if (node !== undefined) this.change({ step: step ?? this.state.step, selection: { node } }, true);
    else if (step !== undefined) this.change({ step: step === this.state.step ? null : step });
  }

  #describe({ step, node }) {
    const { network, state: { plan } } = this;
    if (node === undefined || step === undefined) return network.names[node] ?? "";
    const links = (this.#turns(node).get(step) ?? []).map(({ link }) => network.linkName(link));
    return `${capitalised(plan.noun)} ${plan.number(step)}: ${links.join(", ") || `${network.labels[node]} is idle`}`;
  }

  #press(event) {
    const [across, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    if (across === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const node = this.rows[Math.max(0, Math.min(this.rows.indexOf(this.chosen[0]) + down, this.rows.length - 1))];
    if (down) this.change({ selection: { node } }, true);
    else this.change({ step: this.state.plan.stepFrom(this.state.step, across) });
  }
}

// A scroll offset at which one of the stretches is in view: the present one, or else the one that centres the first.
function showingOne(stretches, offset, room) {
  if (!stretches.length || stretches.some(([start, end]) => start >= offset && end <= offset + room)) return offset;
  return d3.mean(stretches[0]) - room / 2;
}

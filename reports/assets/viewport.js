// Which part of the plane a map shows. It moves by pointer, buttons and keys, and keeps its place when resized.
const MARGIN = 36;
const distance = ([x1, y1], [x2, y2]) => Math.hypot(x2 - x1, y2 - y1);
const motion = () => (matchMedia("(prefers-reduced-motion)").matches ? 0 : 300);

function box(points) {
  const ranges = [0, 1].map((axis) => d3.extent(points, (point) => point[axis]));
  return { span: ranges.map(([low, high]) => high - low), middle: ranges.map((range) => d3.mean(range)) };
}

// The boxes of the whole network and of the part on which its map opens, and the usual length of a loaded link.
function extentsOf(network, points) {
  const [plan, whole] = [network.plans.at(-1), box(points)];
  const busy = network.loaded.filter((_, pair) => plan.traffic[pair] > 0);
  const spans = (busy.length ? busy : network.radioPairs).map(([from, to]) => distance(points[from], points[to])).filter(Boolean);
  const mostOf = (items, remoteness) => d3.sort(items, remoteness).slice(0, Math.ceil(0.9 * items.length));
  const unit = d3.mean(mostOf(spans, Number)) ?? 1;
  if (!busy.length) return { whole, unit, home: whole };

  const foremost = network.loaded[network.bottlenecks[0]?.pair ?? d3.maxIndex(plan.traffic)];
  const around = (nodes) => box([...foremost, ...nodes].map((node) => points[node]));
  const extent = ({ span }) => Math.max(...span);
  const nodes = [...new Set(busy.flat())];
  let home = around(nodes);
  // A few far-off nodes must not shrink the traffic to a dot, and nor must its lying in specks far apart.
  const bulk = around(mostOf(nodes, (node) => distance(points[node], points[foremost[0]])));
  const speck = around(plan.reachable(foremost, [0, 1]).flatMap((pair) => network.loaded[pair]));
  if (extent(bulk) < 0.2 * extent(home)) home = bulk;
  if (extent(speck) < 0.2 * extent(home) && d3.sum(spans) < extent(home)) home = speck;
  return { whole, unit, home: extent(home) > 0.6 * extent(whole) ? whole : home };
}

class Viewport {
  view = d3.zoomIdentity;
  atHome = true;

  // `whole` and `home` are boxes, and `unit` is the usual length of a link. `moved` is told if the move has ended.
  constructor(svg, { whole, home, unit }, moved) {
    Object.assign(this, { svg, whole, home, unit });
    this.zoom = d3.zoom()
      .extent(() => [[0, 0], this.size])
      // Until the reader has moved the map, one finger scrolls the page, as the wheel does.
      .filter((event) => (event.type === "wheel" ? event.ctrlKey : !event.button && (event.touches?.length !== 1 || !this.atHome)))
      .wheelDelta((event) => -Math.max(-0.5, Math.min(0.5, event.deltaY / 50)))
      .clickDistance(4)
      .interpolate(d3.interpolate)
      .on("zoom", ({ transform, sourceEvent }) => {
        this.view = transform;
        if (sourceEvent) this.atHome = false;
        moved(false);
      })
      .on("end", () => moved(true));
    svg.call(this.zoom).on("keydown.move", (event) => this.#press(event));
  }

  start() {
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(this.svg.node().parentNode);
  }

  get middle() { return this.size.map((side) => side / 2); }
  holds(pixel, margin = 0) { return pixel.every((v, axis) => v >= margin && v <= this.size[axis] - margin); }

  press(button) {
    this.atHome = button === "reset";
    if (button === "in" || button === "out") this.svg.call(this.zoom.scaleBy, button === "in" ? 1.6 : 1 / 1.6);
    else this.svg.call(this.zoom.transform, this.#fitted(this.atHome ? this.home : this.whole));
  }

  // Brings points into view, at a scale at which links can be told apart. It stays put if they already are.
  reveal(points) {
    if (!points.length) return;
    const wanted = box(points);
    const legible = Math.max(70 / this.unit, 50 / (Math.max(...wanted.span) || Infinity), this.view.k);
    const scale = Math.min(legible, this.#scaleFor(wanted), this.zoom.scaleExtent()[1]);
    if (scale < 1.25 * this.view.k && points.every((point) => this.holds(this.view.apply(point), MARGIN / 2))) return;
    this.atHome = false;
    this.svg.transition().duration(motion()).call(this.zoom.transform, this.#centred(wanted.middle, scale));
  }

  #scaleFor({ span }) { return d3.min(span, (length, axis) => (this.size[axis] - 2 * MARGIN) / Math.max(length, this.unit / 1e3)); }
  #fitted(part) { return this.#centred(part.middle, Math.min(this.#scaleFor(part), 400 / this.unit)); }
  #centred([x, y], scale) { return d3.zoomIdentity.translate(...this.middle).scale(scale).translate(-x, -y); }

  #resize() {
    const { clientWidth, clientHeight } = this.svg.node().parentNode;
    const size = [clientWidth, clientHeight];
    if (!clientWidth || String(size) === String(this.size)) return;
    const centre = this.size && this.view.invert(this.middle);
    this.size = size;
    this.zoom.scaleExtent([this.#fitted(this.whole).k / 2, 1e4 / this.unit]);
    this.svg.call(this.zoom.transform, this.atHome ? this.#fitted(this.home) : this.#centred(centre, this.view.k));
  }

  #press(event) {
    const button = { "+": "in", "=": "in", "-": "out", 0: "reset" }[event.key];
    const way = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    if ((!button && !way) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (button) return this.press(button);
    this.atHome = false;
    this.svg.call(this.zoom.translateBy, ...way.map((sign) => (40 * sign) / this.view.k));
  }
}

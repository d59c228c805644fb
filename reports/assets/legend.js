// Which solvers a view's charts draw, and which one they set off. No table depends on either.
// The address lists the departures from those that the charts open on.
const opensOn = (toggle) => "opens" in toggle.dataset;

function isDrawn(toggle, options = address().options) {
  const solver = toggle.dataset.toggle;
  return opensOn(toggle) ? !options.has("hide", solver) : options.has("show", solver);
}

function chooseSolvers(charts, wanted) {
  const toggles = [...charts.querySelectorAll("[data-toggle]")];
  const drawn = new Set(toggles.filter((toggle) => wanted(toggle)));
  changeAddress((options) => {
    options.delete("show");
    options.delete("hide");
    for (const toggle of toggles) {
      const solver = toggle.dataset.toggle;
      if (drawn.has(toggle) !== opensOn(toggle)) options.append(drawn.has(toggle) ? "show" : "hide", solver);
      if (!drawn.has(toggle)) options.delete("follow", solver);
    }
  });
  drawCharts(charts);
}

function drawCharts(charts) {
  const toggles = [...charts.querySelectorAll("[data-toggle]")];
  for (const toggle of toggles) toggle.ariaPressed = isDrawn(toggle);
  const drawn = toggles.filter((toggle) => isDrawn(toggle)).map((toggle) => toggle.dataset.toggle);
  charts.querySelector(".drawn-count").textContent = drawn.length;
  for (const figure of charts.querySelectorAll("figure")) {
    const curves = drawChart(figure, drawn);
    figure.querySelector(".curve-names").replaceChildren(...toggles.filter((toggle) => curves.includes(toggle.dataset.toggle)).map(curveName));
  }
  setOff(charts);
}

// Each chart names its own curves, since on a phone the legend is screens away.
function curveName(toggle) {
  const button = document.createElement("button");
  button.dataset.follow = toggle.dataset.toggle;
  button.append(toggle.querySelector(".key").cloneNode(true), shortened(toggle.dataset.toggle));
  return button;
}

// Fades all curves but that of the solver under the mouse, or else of the one that the reader follows.
function setOff(charts, hovered) {
  const followed = address().options.get("follow");
  for (const button of charts.querySelectorAll("[data-follow]")) button.ariaPressed = button.dataset.follow === followed;
  for (const figure of charts.querySelectorAll("figure")) {
    const marks = [...figure.querySelectorAll("[data-curve]")];
    const solver = [hovered, followed].find((name) => marks.some((mark) => mark.dataset.curve === name));
    figure.classList.toggle("following", solver !== undefined);
    for (const mark of marks) mark.classList.toggle("followed", mark.dataset.curve === solver);
  }
}

// The solver whose line passes nearest to a point of the plot, if any is within a finger's reach.
function curveNear(plot, [x, y]) {
  const distances = [...plot.querySelectorAll("[data-part=line] path")].map((path) => {
    const points = d3.range(0, path.getTotalLength() + 4, 4).map((length) => path.getPointAtLength(length));
    return { solver: path.parentNode.dataset.curve, pixels: d3.min(points, (point) => Math.hypot(point.x - x, point.y - y)) };
  });
  return d3.least(distances.filter(({ pixels }) => pixels < 24), ({ pixels }) => pixels)?.solver;
}

function follow(charts, solver) {
  changeAddress((options) => (solver === undefined ? options.delete("follow") : options.set("follow", solver)));
  setOff(charts);
}

addEventListener("click", (event) => {
  const { target } = event;
  const charts = target.closest(".charts");
  if (!charts) return;
  const button = target.closest("button");
  const plot = target.closest(".chart > svg");
  if (plot) follow(charts, curveNear(plot, d3.pointer(event, plot)));
  else if (button?.matches("[data-follow]")) follow(charts, button.ariaPressed === "true" ? undefined : button.dataset.follow);
  else if (button?.matches("[data-toggle]")) chooseSolvers(charts, (toggle) => isDrawn(toggle) !== (toggle === button));
  else if (button?.matches(".show-leaders")) chooseSolvers(charts, opensOn);
  else if (button?.matches(".show-all")) chooseSolvers(charts, () => true);
});

addEventListener("pointerover", ({ target, pointerType }) => {
  const charts = document.querySelector(".current .charts");
  const named = target.closest("[data-toggle], [data-follow]")?.dataset;
  if (charts && pointerType === "mouse") setOff(charts, named?.toggle ?? named?.follow);
});

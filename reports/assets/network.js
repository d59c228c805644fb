// The controls of a network drawing: the schedule to step through, and a button for each demand.
const figures = d3.format(",.3~r");
const counted = (amount, noun) => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

function drawNetwork(figure, drawing) {
  const { sets, names, demands } = drawing;
  const merged = demands.length > DEMAND_COLOURS;
  const root = d3.select(figure).classed("merged", merged);
  const map = networkMap(root.select(".map"), drawing, merged);
  const slider = figure.querySelector("input");
  const ends = d3.cumsum(sets, ([share]) => share);
  const slots = root.select(".timeline").selectAll("rect").data(d3.range(sets.length)).join("rect")
    .attr("x", (k) => ends[k] - sets[k][0])
    .attr("width", (k) => sets[k][0])
    .attr("height", 1)
    .on("click", (_, k) => step(k + 1));

  function step(number) {
    slider.value = number;
    const [share, links] = sets[slider.value - 1] ?? [];
    slots.classed("active", (k) => k === slider.value - 1);
    root.select("output").text(links
      ? `Set ${slider.value} of ${sets.length}: ${figures(100 * share)}% of the time, ${counted(links.length, "loaded link")}`
      : `All routes. The schedule has ${counted(sets.length, "set")}.`);
    map.showSet(links);
  }

  function addButton(enter) {
    const button = enter.append("button").attr("aria-pressed", !merged).attr("title", "Show or hide this route");
    if (!merged) button.append("b").style("color", demandColour).text((k) => k + 1);
    button.append("span").text((k) => demands[k].map((node) => names[node]).join(" → "));
    return button;
  }

  slider.max = sets.length;
  slider.oninput = () => step(slider.value);
  root.selectAll("[data-step]").on("click", ({ currentTarget }) =>
    step((+slider.value + +currentTarget.dataset.step + sets.length + 1) % (sets.length + 1)));
  root.select(".demands").selectAll("button").data(d3.range(demands.length)).join(addButton).each(function (k) {
    this.onclick = () => map.showRoute(k, (this.ariaPressed = this.ariaPressed === "false"));
    map.showRoute(k, this.ariaPressed === "true");
  });
  root.select(".origin").text([
    drawing.solver && drawing.objective && `The best solution of these runs: ${figures(drawing.objective)} Mbit/s, by ${drawing.solver}.`,
    merged && "Blue is all traffic together; choose a demand to see its route.",
    drawing.bottlenecks.length && "Bottlenecks are marked in yellow.",
    drawing.positions[0].length > 2 && "The view is from above.",
  ].filter(Boolean).join(" "));
  step(slider.value);
}

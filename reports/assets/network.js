// Ties the map, the chart, the details and the controls to one state: a plan, a step of it, and a selection.
function drawNetwork(figure, drawing) {
  const [root, network] = [d3.select(figure), new Network(drawing)];
  const map = new NetworkMap(root, network, (selection) => change({ selection }));
  const views = [map, new SlotChart(root, network, change), new Details(root, network, change, leadTo)];
  const slider = figure.querySelector(".stepper input");
  const rows = root.selectAll(".bottleneck-list tbody tr").data(network.bottlenecks);
  const planButtons = root.select(".plans").selectAll("button").data(network.frame ? network.plans : []).join("button")
    .text((plan) => `${plan.isFrame ? "Frame" : "Ideal schedule"}, ${counted(plan.length, plan.noun)}`);
  let state = { plan: network.plans[0], step: null, selection: {} };

  function change(changes, reveal = false) {
    state = { ...state, ...changes };
    const { plan, step, selection } = state;
    planButtons.attr("aria-pressed", (own) => own === plan);
    rows.classed("chosen", ({ pair }) => pair === selection.pair);
    slider.max = plan.sets.length;
    slider.value = step === null ? 0 : step + 1;
    slider.ariaValueText = stepInWords(plan, step);
    root.select("output").text(slider.ariaValueText);
    root.select(".about").text(aboutChart(plan));
    drawMapKey(root.select(".map-key"), network, map.marks, step !== null);
    for (const view of views) view.show(state);
    if (reveal) map.revealSelection();
  }

  // On a phone the lists are below the map, so the page has to follow.
  function leadTo(selection) {
    change({ selection }, true);
    figure.querySelector(".window").scrollIntoView({ block: "nearest" });
  }

  planButtons.on("click", (_, plan) => change({ plan, step: null }));
  rows.classed("leads", true).on("click", (_, { pair }) => leadTo({ pair }));
  slider.oninput = () => change({ step: slider.valueAsNumber ? slider.valueAsNumber - 1 : null });
  root.selectAll("[data-step]").on("click", ({ currentTarget }) =>
    change({ step: state.plan.stepFrom(state.step, +currentTarget.dataset.step) }));
  root.on("keydown", ({ key }) => key === "Escape" && change({ step: null, selection: {} }));
  nodeSearch(root.select(".search"), network.names, (node) => leadTo({ node }));
  root.select(".origin").text(aboutMap(network));
  change({});
}

function stepInWords(plan, step) {
  if (step === null) return `All ${plan.isFrame ? "slots of the frame" : "sets of the schedule"} together`;
  const [share, links] = plan.sets[step];
  const named = links.length <= 2 ? links.map((link) => plan.network.linkName(link)).join(", ") : counted(links.length, "link");
  const when = plan.isFrame ? `Slot ${step}` : `Set ${step + 1} of ${plan.length}, for ${percent(share)} of the time`;
  return `${when}: ${named || "idle"}`;
}

function aboutChart(plan) {
  const { network, sets, noun } = plan;
  if (!network.links.some((_, link) => plan.onAir(link))) return "No radio link is scheduled.";
  const shown = `the ${plan.isFrame ? "first" : "longest"} ${counted(sets.length, noun)}`;
  return [
    plan.isFrame
      ? "The frame, slot by slot, as in its CSV file."
      : "The schedule's sets of links, each of which gets its own share of the time; a wider one lasts longer.",
    !plan.isFrame && network.frame && "This is not the frame.",
    `A node transmits in a solid cell and receives in a pale one${network.manyChannels ? ", in the channel's colour" : ""}.`,
    "Select a cell to see it on the map.",
    plan.omitted && `The page holds only ${shown}, with ${percent(d3.sum(sets, ([share]) => share))} of the time.`,
  ].filter(Boolean).join(" ");
}

function aboutMap(network) {
  const objective = `${figures(network.objective)} ${network.weights ? "times the weights" : "Mbit/s"}`;
  return [
    network.solver && network.objective && `The best solution of these runs: ${objective}, by ${network.solver}.`,
    network.solver && network.rule && `Interference: ${network.rule}.`,
    network.unplaced.size === network.names.length && "The network has no positions, so it is laid out by its links.",
    network.positions[0].length > 2 && "The view is from above.",
  ].filter(Boolean).join(" ");
}

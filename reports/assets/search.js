// The box that finds a node by any part of its id.
const MOST_MATCHES = 8;

function nodeSearch(root, names, found) {
  const [input, list] = [root.select("input").node(), root.select(".matches")];
  const lowered = names.map((name) => name.toLowerCase());

  // The shortest id is the closest match, so the very id that was typed comes first.
  function matches() {
    const typed = input.value.trim();
    const nodes = d3.range(names.length).filter((node) => typed && lowered[node].includes(typed.toLowerCase()));
    return d3.sort(nodes, (node) => names[node].length, (node) => !names[node].startsWith(typed));
  }

  function choose(node) {
    input.value = names[node];
    list.selectChildren().remove();
    found(node);
  }

  function suggest() {
    const nodes = matches();
    list.selectChildren().remove();
    list.selectAll("button").data(nodes.slice(0, MOST_MATCHES)).join("button").text((node) => names[node])
      .on("click", (_, node) => choose(node))
      .on("mousedown", (event) => event.preventDefault()); // The list would close if the box lost the focus.
    if (nodes.length > MOST_MATCHES) list.append("p").text(`and ${(nodes.length - MOST_MATCHES).toLocaleString("en")} more`);
    if (input.value.trim() && !nodes.length) list.append("p").text("No node has this in its id.");
  }

  input.oninput = suggest;
  root.on("keydown", (event) => {
    const stops = [input, ...list.selectAll("button")];
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + move]?.focus();
    }
    if (event.key === "Enter" && event.target === input && matches().length) choose(matches()[0]);
  });
}

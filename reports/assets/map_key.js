// The key beneath a map, which lists only what that map can show.
function drawMapKey(list, network, marks, stepping) {
  const [line, middle] = [shapes.line([[1, 7], [23, 7]]), [12, 7]];
  const kinds = new Set(marks.map(({ kind }) => kind));
  const byChannel = network.colouredBy === "channel" || (stepping && network.manyChannels && network.channels.length <= 16);
  const traffic = network.colouredBy === "demand" ? "Traffic, coloured by demand" : "Traffic";
  const entries = [
    [kinds.has("gateway"), "Gateway", ["gateway", shapes.diamond(middle, 6.5)]],
    [kinds.has("source"), "Source", ["source", shapes.ring(middle, 4)]],
    [kinds.has("target"), "Target", ["target", shapes.square(middle, 4)]],
    [kinds.has("source target"), "Source and target", ["source target", shapes.square(middle, 5.4) + shapes.ring(middle, 2.4)]],
    [network.partlyPlaced, "No known position", ["unplaced", shapes.ring(middle, 6)]],
    [!byChannel && !stepping, `${traffic}; wider carries more`, ["strand", line, "var(--d0)"]],
    [!byChannel && stepping, "Transmits now", ["arrows", shapes.arrow([[1, 7], [23, 7]], 8, 0)]],
    ...network.channels.map((label, channel) => [byChannel, `Channel ${label}`, ["strand", line, network.channelColour(channel)]]),
    [network.cables.length, "Cable, always on", ["cable", line], ["core", line]],
    [network.boosts.size, "Boosted beyond the reach", ["strand boosted", line, "var(--quiet)"]],
    [network.bottlenecks.length && !stepping, "Bottleneck; larger costs more", ["bottleneck", shapes.ring(middle, 6)]],
    [stepping && network.jamming_radius !== null, "Jammed", ["jammed", shapes.ring(middle, 6.5)]],
  ];
  list.selectChildren().remove();
  for (const [, text, ...paths] of entries.filter(([applies]) => applies)) {
    const item = list.append("li");
    item.append("svg").attr("aria-hidden", true).selectAll("path").data(paths).join("path")
      .attr("class", ([name]) => name).attr("d", ([, d]) => d).style("color", ([, , colour]) => colour);
    item.append("span").text(text);
  }
}

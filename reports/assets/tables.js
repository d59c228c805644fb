// Sorts a table by the column whose heading was clicked. Empty cells, and solvers that lack instances,
// stay at the bottom in either direction.
function sortBy(heading) {
  const before = heading.ariaSort ?? ("descending" in heading.dataset ? "ascending" : "descending");
  const sign = before === "descending" ? 1 : -1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";

  const numeric = heading.classList.contains("number");
  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    const value = numeric ? cell.dataset.value : cell.textContent.trim();
    return { row, value, tier: 2 * ("partial" in row.dataset) + (value === undefined) };
  });
  const texts = new Intl.Collator("en", { numeric: true });
  const compare = (a, b) => (numeric ? a - b || 0 : texts.compare(a, b));
  keyed.sort((a, b) => a.tier - b.tier || sign * compare(a.value, b.value));
  for (const { row } of keyed) body.append(row);
}

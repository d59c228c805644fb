// Sorts tables as the address says: `sort=TABLE:COLUMN`, with `:down` for descending order.
const headingName = (heading) => heading.textContent.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "";
const sortOption = (heading, order) =>
  `${heading.closest(".table").dataset.name}:${headingName(heading)}${order === "descending" ? ":down" : ""}`;

// The first click puts the best on top, and the next turns the order round.
function chooseSort(heading) {
  const before = heading.ariaSort ?? ("descending" in heading.dataset ? "ascending" : "descending");
  const table = heading.closest(".table").dataset.name;
  changeAddress((options) => {
    for (const option of options.getAll("sort")) if (option.startsWith(`${table}:`)) options.delete("sort", option);
    options.append("sort", sortOption(heading, before === "descending" ? "ascending" : "descending"));
  });
}

function sortTable(table) {
  const wanted = address().options.getAll("sort");
  const headings = [...table.tHead.rows[0].cells];
  for (const heading of headings) {
    heading.ariaSort = ["ascending", "descending"].find((order) => wanted.includes(sortOption(heading, order))) ?? null;
  }
  const body = table.tBodies[0];
  const rows = (body.rowsAsWritten ??= [...body.rows]);
  const chosen = headings.find((heading) => heading.ariaSort);
  const ordered = chosen ? sortedRows(rows, chosen) : rows;
  if (ordered.some((row, k) => row !== body.rows[k])) for (const row of ordered) body.append(row);
}

// Empty cells, and solvers that lack instances, stay at the bottom in either direction.
function sortedRows(rows, heading) {
  const sign = heading.ariaSort === "ascending" ? 1 : -1;
  const numeric = heading.classList.contains("number");
  const keyed = rows.map((row) => {
    const cell = row.cells[heading.cellIndex];
    const value = numeric ? cell.dataset.value : cell.textContent.trim();
    return { row, value, tier: 2 * ("partial" in row.dataset) + (value === undefined) };
  });
  const texts = new Intl.Collator("en", { numeric: true });
  const compare = (a, b) => (numeric ? a - b || 0 : texts.compare(a, b));
  return keyed.sort((a, b) => a.tier - b.tier || sign * compare(a.value, b.value)).map(({ row }) => row);
}

// Shows the view that the address names, and draws only that one.
const hidden = new Set();
let stressed = null;
const within = (selector) => document.querySelectorAll(`.current ${selector}`);

function unpacked(script) {
  const letters = atob(script.textContent);
  const bytes = new Uint8Array(letters.length).map((_, k) => letters.charCodeAt(k));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

function drawSolvers() {
  for (const row of within("[data-solver]")) row.hidden = hidden.has(row.dataset.solver) && toggles().has(row.dataset.solver);
  for (const button of within("[data-toggle]")) button.ariaPressed = !hidden.has(button.dataset.toggle);
  for (const figure of within(".grid figure")) drawChart(figure, hidden, hidden.has(stressed) ? null : stressed);
}

// A row is hidden only in a view that has the button to bring it back.
const toggles = () => new Set([...within("[data-toggle]")].map((button) => button.dataset.toggle));

// A network is drawn once, and from then on follows its own size.
async function drawView() {
  drawSolvers();
  for (const figure of within(".network:not(.drawn)")) {
    figure.classList.add("drawn");
    drawNetwork(figure, JSON.parse(await unpacked(document.getElementById(`drawing:${figure.dataset.drawing}`))));
  }
}

async function showView() {
  const name = location.hash.slice(1);
  const page = document.getElementById(`page:${name}`);
  const view = document.getElementById(page ? "view:instance" : name)?.closest(".view") ?? document.querySelector(".view");
  if (page) view.innerHTML = await unpacked(page);
  if (name !== location.hash.slice(1)) return;
  for (const other of document.querySelectorAll(".view")) other.classList.toggle("current", other === view);
  const board = page ? name.split("/")[0] : view.id;
  for (const link of document.querySelectorAll("header nav a, .current > .pills a")) {
    link.ariaCurrent = (link.dataset.views ?? link.hash.slice(1)).split(" ").includes(board) ? "page" : null;
  }
  document.querySelector("header [aria-current]")?.scrollIntoView({ inline: "center" });
  scrollTo(0, 0);
  await drawView();
}

addEventListener("click", ({ target }) => {
  const heading = target.closest(".table thead th");
  const solver = target.closest("[data-toggle]")?.dataset.toggle;
  if (heading) sortBy(heading);
  if (solver === undefined) return;
  if (!hidden.delete(solver)) hidden.add(solver);
  drawSolvers();
});

addEventListener("pointerover", ({ target, pointerType }) => {
  const solver = (pointerType === "mouse" ? target.closest("[data-toggle]")?.dataset.toggle : null) ?? null;
  if (solver === stressed) return;
  stressed = solver;
  drawSolvers();
});

let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth === drawnWidth) return; // A phone's address bar changes only the height.
  drawnWidth = innerWidth;
  drawSolvers();
});
addEventListener("hashchange", showView);
showView();

// Shows the view that the address names, and draws only that one.
const within = (selector) => document.querySelectorAll(`.current ${selector}`);

function unpacked(script) {
  const letters = atob(script.textContent);
  const bytes = new Uint8Array(letters.length).map((_, k) => letters.charCodeAt(k));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // It holds a stray %.
  }
}

// A path is the id of a view or of something in one, or `BOARD/INSTANCE` with the instance's number or name.
function destination(path) {
  const [id, instance] = decoded(path).split(/\/(.*)/s);
  const element = document.getElementById(id);
  const board = element?.closest(".view");
  if (!board || instance === undefined) return { board, target: element?.matches(".view, h1") ? null : element };
  const links = [...board.querySelectorAll(".instances a")];
  const link = links[instance - 1] ?? links.find((each) => each.textContent === instance);
  return { board, page: link?.nextElementSibling, lost: !link };
}

function markNavigation(board) {
  const leadsHere = (link) => (link.dataset.views ?? link.hash.slice(1)).split(" ").includes(board.id);
  for (const link of document.querySelectorAll("header nav a, .current > .pills a")) {
    link.ariaCurrent = leadsHere(link) ? "page" : null;
  }
  const tab = document.querySelector("header [aria-current]");
  const menu = document.querySelector("header select");
  if (menu) menu.value = tab?.closest(".splits") ? tab.hash : "";
}

// A network is drawn once, and from then on follows its own size.
async function drawView() {
  within(".table table").forEach(sortTable);
  within(".charts").forEach(drawCharts);
  for (const figure of within(".network:not(.drawn)")) {
    figure.classList.add("drawn");
    drawNetwork(figure, JSON.parse(await unpacked(document.getElementById(`drawing:${figure.dataset.drawing}`))));
  }
}

async function showView() {
  placeKeeper.leave();
  const { path } = address();
  const { board: named, target, page, lost } = destination(path);
  const board = named ?? document.querySelector(".view");
  const view = page ? document.getElementById("view:instance") : board;
  if (page && view.page !== page) {
    const content = await unpacked(page);
    if (path !== address().path) return;
    view.innerHTML = content;
    view.page = page;
  }
  const notice = document.querySelector(".lost");
  notice.hidden = !(lost || (path && !named));
  notice.querySelector("code").textContent = `#${decoded(path)}`;
  for (const other of document.querySelectorAll(".view")) other.classList.toggle("current", other === view);
  markNavigation(board);
  await drawView();
  if (path !== address().path) return;
  for (let folded = target?.closest("details"); folded; folded = folded.parentNode.closest("details")) folded.open = true;
  placeKeeper.arrive(named && target);
  if (history.state) view.left?.control.focus({ preventScroll: true });
}

// Notes how the reader left a view, for the way back to it.
function leaveBy(control) {
  placeKeeper.keep();
  document.querySelector(".current").left = { control, scrollY, hash: location.hash };
}

addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const heading = event.target.closest(".table thead th");
  const before = link?.matches(".back a") && destination(link.hash.slice(1)).board.left;
  if (link) leaveBy(link);
  if (before?.hash && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    history.pushState({ scrollY: before.scrollY }, "", before.hash);
    showView();
  } else if (heading) {
    chooseSort(heading);
    sortTable(heading.closest("table"));
  }
});

document.querySelector("header select")?.addEventListener("change", ({ target }) => {
  leaveBy(target);
  location.hash = target.value;
});

let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth === drawnWidth) return; // A phone's address bar changes only the height.
  drawnWidth = innerWidth;
  within(".charts").forEach(drawCharts);
});
addEventListener("hashchange", showView);
showView();

// The address holds all that a reader has chosen: `#VIEW?sort=…&show=…&hide=…&follow=…`.
function address() {
  const [path, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { path, options: new URLSearchParams(query) };
}

// A choice within a view replaces the history's entry, so that Back leads to the view before.
function changeAddress(change) {
  const { path, options } = address();
  change(options);
  const query = options.toString().replaceAll("%3A", ":");
  history.replaceState(history.state, "", `#${path}${query ? `?${query}` : ""}`);
}

// The browser would restore the place before the view is there, so each entry of the history keeps its own.
history.scrollRestoration = "manual";
const placeKeeper = {
  timer: null,
  settled: false,
  keep() {
    if (this.settled) history.replaceState({ scrollY }, "");
  },
  leave() {
    this.settled = false;
    clearTimeout(this.timer);
  },
  arrive(target) {
    if (history.state) scrollTo(0, history.state.scrollY);
    else if (target) target.scrollIntoView();
    else scrollTo(0, 0);
    this.settled = true;
  },
};

addEventListener("scroll", () => {
  clearTimeout(placeKeeper.timer); // Browsers limit how often the history may change.
  placeKeeper.timer = setTimeout(() => placeKeeper.keep(), 200);
});
addEventListener("popstate", () => clearTimeout(placeKeeper.timer));

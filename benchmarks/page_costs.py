"""Measures what a solution's page costs: `python benchmarks/page_costs.py [NODES ...]`.

Every node of a grid, by default of 2,000 and of 20,000, sends to one gateway. Opening the page needs
playwright and a Chromium on PATH.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import suite
from suite.instances import Instance, build_instance
from suite.reports import solution_page


def gateway_grid(nodes: int) -> Instance:
    """Nodes about 19 m apart, with the gateway in the middle."""
    side = int(np.ceil(np.sqrt(nodes)))
    places = np.column_stack(np.divmod(np.arange(nodes), side))
    positions = 19 * places + np.random.default_rng(0).uniform(-4, 4, places.shape)
    gateway = side // 2 * (side + 1)
    return build_instance(
        "grid", range(nodes), positions, [(k, gateway) for k in range(nodes) if k != gateway]
    )


def browser_seconds(page_file: Path) -> tuple[float, float]:
    """The CPU time of the page's main thread until it is shown, and then to find and show a node."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent_once_shown(selector: str) -> float:
            page.wait_for_selector(selector)
            page.wait_for_timeout(1000)
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        page.goto(page_file.as_uri())
        opening = spent_once_shown(".details h2")
        page.fill(".search input", "42")
        page.press(".search input", "Enter")
        return opening, spent_once_shown(".details.selected") - opening


def main() -> None:
    for nodes in map(int, sys.argv[1:] or (2000, 20000)):
        answer = suite.solve(gateway_grid(nodes))
        began = time.process_time()
        page = solution_page(answer.instance, answer.solution, answer.bottlenecks).encode()
        writing = time.process_time() - began
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "page.html").write_bytes(page)
            opening, finding = browser_seconds(Path(folder, "page.html"))
        print(
            f"{nodes:,} nodes, {len(answer.solution.sets):,} sets: made in {writing:.1f} s, "
            f"{len(page) / 1e6:.1f} MB, shown in {opening:.2f} s, a node found in {finding:.2f} s (CPU time)"
        )


if __name__ == "__main__":
    main()

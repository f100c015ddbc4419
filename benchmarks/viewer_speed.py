"""The rounds a second that the viewer's page draws on 100×100, in headless Chromium.

It needs the `dev` extra. From the project's root: python -m benchmarks.viewer_speed
"""

import time

from tests.viewer.driver import Tab, chromium, viewer

ROUNDS = 100
PAIRS = (
    ("greedy", "front_goal"),
    ("scenario", "rush"),
    ("allocator", "sector"),
    ("front_goal_duel_tree_x", "greedy"),
)

# Counts only the rounds that stand on the page when the browser paints it.
COUNT_ROUNDS = """() => new Promise((resolve) => {
  const seen = new Set();
  const look = () => {
    seen.add(document.getElementById("round").textContent);
    if (document.getElementById("start").textContent === "Replay") resolve(seen.size);
    else requestAnimationFrame(look);
  };
  document.getElementById("start").click();
  look();
})"""


def rounds_per_second(tab: Tab, left: str, right: str, rounds: int) -> float:
    tab.set_up(left, right, size=100, max_rounds=rounds)
    began = time.perf_counter()
    return tab.page.evaluate(COUNT_ROUNDS) / (time.perf_counter() - began)


def main() -> None:
    print("| The viewer on 100×100 | Rounds shown a second |\n| --- | --- |")
    with viewer("play") as address, chromium() as browser:
        tab = Tab(browser.new_page(viewport={"width": 1440, "height": 900}), address)
        for left, right in PAIRS:
            rounds_per_second(tab, left, right, 2)  # compiles
            rate = rounds_per_second(tab, left, right, ROUNDS)
            print(f"| `{left}` against `{right}` | {rate:.1f} |", flush=True)


if __name__ == "__main__":
    main()

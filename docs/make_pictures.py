"""Make docs/pictures/ anew. It needs the `dev` extra, and `make pictures` runs it."""

import tempfile
from pathlib import Path

import gridwar_env as gw
from gridwar_env.render import picture
from tests.viewer.driver import Tab, chromium, viewer

PICTURES = Path(__file__).parent / "pictures"
AGENTS = ("champion-v2", "expectimax")


def first_game(folder: Path) -> Path:
    """Of a match with the default seed, and with `champion-v2` on the left. It is not picked."""
    gw.match(*AGENTS, games=2, replays=folder)
    return next(file for file in folder.iterdir() if gw.Replay.load(file).names == AGENTS)


def photograph_viewer(file: Path, step: int) -> None:
    with viewer("replay", file) as address, chromium() as browser:
        tab = Tab(browser.new_page(viewport={"width": 1340, "height": 1010}), address)
        tab["time"].fill(str(step))
        tab.shows("steps", f"{step} /")
        tab["overlay"].check()
        tab.shows("decision-note", "gain over holding")
        tab.page.screenshot(path=PICTURES / "viewer.png")


def draw_terrain() -> None:
    """One cell of each kind, cut out of a game's picture."""
    rows = ["x x x x x x x o"] * 8
    rows[1], rows[3] = "x x2 x ^ x x x o", "x x2f x x2c x x x o"
    game = gw.Game(seed=0, map="\n".join(rows))
    side = picture.BOARD // 8
    for kind in gw.Terrain:
        row, col = divmod(kind, 2)
        left, top = picture.MARGIN + side * (1 + 2 * col), picture.HEADER + side * (1 + 2 * row)
        cell = picture.picture(game).crop((left, top, left + side, top + side))
        cell.save(PICTURES / f"{kind.name.lower()}.png")


def main() -> None:
    draw_terrain()
    with tempfile.TemporaryDirectory() as folder:
        file = first_game(Path(folder))
        replay = gw.Replay.load(file)
        replay.save(PICTURES / "champion.json")  # the site opens with it
        replay.save_gif(PICTURES / "champion.gif", frames=240, seconds=19)
        games = ((step, replay.game(step)) for step in range(len(replay) // 3, len(replay)))
        large = (step for step, game in games if game.player == 0 and game.units[game.active] > 6)
        photograph_viewer(file, next(large))


if __name__ == "__main__":
    main()

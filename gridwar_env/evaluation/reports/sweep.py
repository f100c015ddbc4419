"""A sweep's table and files."""

from pathlib import Path

from gridwar_env.agents.spec import format_options
from gridwar_env.evaluation.reports.match import how_it_chose
from gridwar_env.evaluation.reports.report import Report, game_of, write_reports
from gridwar_env.evaluation.stats.summary import MatchResult, Sweep
from gridwar_env.tables import Table, milliseconds

FILES = ("SWEEP.md", "sweep.csv", "sweep.json", "sweep.png")


def sweep_report(sweep: Sweep) -> Report:
    first, matches = sweep.matches[0], sweep.matches
    agent = sweep.agent + how_it_chose(each.versions[0] for each in matches)
    opponent = first.agents[1] + how_it_chose(first.versions[1:])
    columns: dict[str, list[object]] = {
        "W-D-L": [f"{each.wins}-{each.draws}-{each.losses}" for each in matches],
        "Score": [f"{each.score:.1%}" for each in matches],
        "95% interval": ["{:.1%} to {:.1%}".format(*each.score_interval) for each in matches],
        "Land in draws": ["" if each.land is None else f"{each.land:.0%}" for each in matches],
        "Rounds": [f"{each.mean_rounds:.1f}" for each in matches],
        "Forfeits": [each.endings["forfeit"] for each in matches],
        "Masked": [sum(each.masked_moves) for each in matches],
        "ms a move": [milliseconds(each.ms_per_move[0]) for each in matches],
    }
    options = {option: [str(cell[option]) for cell in sweep.cells] for option in sweep.cells[0]}
    return Report(
        "Sweep",
        f"{agent} against {opponent}: {first.games} games a cell {game_of(first)}",
        [Table.of_columns(options | columns)],
        [f"The best cell is {sweep.best.agents[0]}."],
        {FILES[-1]: "Score against cost"},
    )


def write_sweep(sweep: Sweep, folder: Path) -> None:
    from gridwar_env.evaluation.reports.plots import Point, sweep_plot

    report, results = sweep_report(sweep), list(zip(sweep.cells, sweep.matches, strict=True))
    points = [
        Point(format_options(cell), each.ms_per_move[0], each.score, each.score_interval)
        for cell, each in results
    ]
    rows = [(*cell.values(), *_numbers(each).values()) for cell, each in results]
    table = Table((*sweep.cells[0], *_numbers(sweep.best)), rows)
    picture = sweep_plot(points, report.title.rpartition(": ")[0])
    write_reports(folder, FILES, (report.markdown(), table.csv(), sweep.to_dict(), picture))


def _numbers(result: MatchResult) -> dict[str, float]:
    """The columns of the CSV file."""
    own = {name: getattr(result, name) for name in ("wins", "draws", "losses", "score")}
    own["score_low"], own["score_high"] = result.score_interval
    return own | {"forfeits": result.endings["forfeit"], "ms_per_move": result.ms_per_move[0]}

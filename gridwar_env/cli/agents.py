"""List the built-in agents, and the other ways to name one."""

import dataclasses
from collections.abc import Sequence

from rich.table import Table

from gridwar_env.agents.compiled import options_of
from gridwar_env.agents.neural.policy import network_options
from gridwar_env.agents.neural.policy_file import read_policy
from gridwar_env.agents.registry import BOTS, POLICIES, shipped_file
from gridwar_env.cli.output import Printing, console, print_json
from gridwar_env.cli.parsing import parse

VERSION = 1
_OTHER_SPECS = """
Each also takes epsilon, the share of its moves that are random, as in greedy:epsilon=0.1

Other agents:
  runs/demo, policy.safetensors    a run folder or an exported policy; add :sample=true to sample
  runs/td:worlds=16                a value network, with a search
  my_bot.py:MyBot                  your own class, whose code is run
  my_pkg.bots:MyBot:depth=3        the same from a module, and with options"""


def run(arguments: Sequence[str]) -> int:
    given = parse(Printing, arguments, "agents", __doc__)
    options = {name: dataclasses.asdict(options_of(bot)()) for name, bot in BOTS.items()}
    options |= {name: network_options(read_policy(shipped_file(name))) for name in POLICIES}
    summaries = {name: str(bot.__doc__).splitlines()[0] for name, bot in BOTS.items()}
    summaries |= POLICIES
    if given.json:
        agents = [
            {"name": name, "summary": summary, "options": options[name]}
            for name, summary in summaries.items()
        ]
        print_json({"version": VERSION, "agents": agents})
        return 0
    table = Table("Name", "How it plays", "Options and their defaults", box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for name, summary in summaries.items():
        defaults = " ".join(f"{key}={value}".lower() for key, value in options[name].items())
        table.add_row(name, summary, defaults)
    console().print(table)
    print(_OTHER_SPECS)
    return 0

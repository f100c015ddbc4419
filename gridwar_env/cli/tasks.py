"""List the benchmark tasks."""

import dataclasses
from collections.abc import Sequence

from gridwar_env.cli.output import Printing, print_json
from gridwar_env.cli.parsing import parse
from gridwar_env.tasks import TASKS, rules_of

VERSION = 1
_USE = """\
Train on a task:   gridwar train --task large --out runs/large
Score on it:       gridwar benchmark runs/large --task large"""


def run(arguments: Sequence[str]) -> int:
    if parse(Printing, arguments, "tasks", __doc__).json:
        print_json({"version": VERSION, "tasks": list(map(dataclasses.asdict, TASKS.values()))})
        return 0
    for name, task in TASKS.items():
        print(f"{name}: {task.question}")
        print(f"  Train on  {rules_of(task, 'train')}")
        print(f"  Test on   {rules_of(task, 'test')}")
        print(f"  Against   {' and '.join(task.opponents)}, {task.games} games each\n")
    print(_USE)
    return 0

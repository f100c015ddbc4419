"""What an update of `td` costs a Ray worker and the learner, with one core each."""

import time
from contextlib import closing

from gridwar_env.learn.methods import make_learner
from gridwar_env.learn.td.settings import TDSettings
from gridwar_env.tables import Table

UPDATES = 30


def main() -> None:
    config = TDSettings(ray="local", workers=1, start_from="champion-v1", learning_rate=1e-4)
    with closing(make_learner(config)) as learner:
        for _ in range(3):  # these compile
            learner.update(0)
        steps, began, busy = learner.steps, time.perf_counter(), time.process_time()
        received = sum(learner.update(0)["rollout/bytes"] for _ in range(UPDATES))
        # The worker is the limit here, so the time between two updates is its time for one.
        worker, own = time.perf_counter() - began, time.process_time() - busy
        sent = sum(array.nbytes for array in learner.export().arrays().values())
        rows = [
            ("Moves", f"{(learner.steps - steps) / UPDATES:,.0f}"),
            ("Weights sent to each node", f"{sent / 1e6:.2f} MB"),
            ("Positions received", f"{received / UPDATES / 1e6:.1f} MB"),
            ("A worker's core", f"{worker / UPDATES:.2f} s"),
            ("The learner's core", f"{own / UPDATES:.2f} s"),
            ("Workers that keep one core of the learner busy", f"{worker / own:.1f}"),
        ]
    print(Table(("One update", ""), rows).text())


if __name__ == "__main__":
    main()

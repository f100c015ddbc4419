"""Gives each input that is past a limit, with little memory and time. Prints those not refused."""

import io
import os
import resource
import sys
from contextlib import redirect_stderr
from pathlib import Path

import gymnasium
import psutil

import gridwar_env as gw
from gridwar_env.cli import main
from tests.paths import FORMATS

SPARE_BYTES, SPARE_SECONDS = 2**29, 20
HUGE = 10**12

MATCH = "match hold hold"
DISTILL = "train --method distill"
COMMANDS = {
    f"{MATCH} --games 1e12": "to 1000000,",
    f"{MATCH} --games 1e999999999": "expected a whole number",
    f"{MATCH} --size 1e6": "to 100,",
    f"{MATCH} --max-rounds 1e12": "to 1000000,",
    f"{MATCH} --fog 1e12": "to 200,",
    f"{MATCH} --seed 1e30": "seed must be",
    f"{MATCH} --workers 1e6": "to 1024,",
    f"{MATCH} --move-timeout inf": "at most 86400",
    f"{MATCH} --sequential --elo 0 1e9": "to 1000,",
    f"{MATCH} --map train:{HUGE}": "the number of maps",
    f"{MATCH} --map huge": "larger than the limit",
    f"{MATCH} --records huge": "larger than the limit",
    f"{MATCH} --records one-line": "line 1 of one-line",
    f"{MATCH} --replays games --size 100 --max-rounds 1e6": "at most 5,000,000 moves",
    "match huge hold": "larger than the limit",
    f"match {'x' * 10**6} hold": "at most 4096 characters",
    f"match planner:worlds={HUGE} hold": "to 100000,",
    f"match planner:ms={HUGE} hold": "at most 60000",
    f"match expectimax:depth={HUGE} hold": "to 8,",
    f"match expectimax:extension={HUGE} hold": "to 8,",
    f"match rollout:rounds={HUGE} hold": "to 100,",
    f"match allocator:cap={HUGE} hold": "to 1048576,",
    f"match allocator:keep={HUGE} hold": "to 1024,",
    "sweep hold " + " ".join(f"a{n}=1,2" for n in range(60)): "at most 1,000 cells",
    "sweep allocator cap=1,2 --games 1e6": "limit of 1,100,000 games",
    "leaderboard huge": "larger than the limit",
    "leaderboard many.txt": "at most 100 agents",
    "leaderboard name.txt": "1 to 200 characters",
    "leaderboard --rate" + " hold" * 200: "at most 100 agents",
    "replay huge": "larger than the limit",
    "replay game.json --gif game.gif --frames 1e12": "to 2000,",
    "replay game.json --gif game.gif --seconds 1e12": "at most 600",
    "train --config huge": "larger than the limit",
    "train --config dotted.toml": "more than 32 parts",
    "train --steps 1e30": "steps must be",
    "train --minutes 1e30": "minutes must be",
    "train --num-envs 1e12": "num_envs must be",
    "train --method ppo --num-envs 1e5 --rollout-steps 1e6": "a rollout would hold",
    "train --method ppo --hidden 60000 60000": "weights, and the limit",
    "train --method ppo --hidden" + " 8" * 100: "1 to 16 values",
    "train --mix" + " hold" * 100: "0 to 64 values",
    "train --method ppo --fractions" + " 1" * 100: "1 to 64 values",
    "train --method ppo --epochs 1e12": "to 1000,",
    "train --method ppo --threads 1e6": "to 1024,",
    "train --eval-games 1e12": "to 1000000,",
    "train --method league --pool-size 1e6": "to 64,",
    f"{DISTILL} --batch-size 1e9": "a gradient step would hold",
    f"{DISTILL} --replay-size 1e9": "the kept examples would hold",
    f"{DISTILL} --size 100 --worlds 1000 --candidates 9 --fractions 1 .5": "playouts would hold",
}
CALLS = [
    (lambda: gw.BatchEnv(HUGE), "num_envs must be"),
    (lambda: gw.BatchEnv(2**22, size=2, observation="local"), "to 1048576,"),
    (lambda: gymnasium.make_vec("GridWar-v0", 10**5, size=100), "num_envs must be"),
    (lambda: gw.BatchEnv(20_000, replays="games"), "can be recorded at once"),
    (lambda: gymnasium.make("GridWar-v0", opponent=["hold"] * 10**5), "at most 256 opponents"),
    (lambda: gw.env(shaping=HUGE), "shaping must be"),
    (lambda: gw.Game(map="x " * 10**5 + "\n"), "more than 100 cells"),
    (lambda: gw.sweep("planner", {"worlds": range(10**30)}), "at most 1,000 cells"),
    (lambda: gw.Replay(gw.Game(), iter(lambda: gw.Move(0), None)), "more than 6,400 moves"),
    (lambda: gw.record_dataset("games-v0", "hold", games=HUGE), "to 1000000,"),
]


def write_files():
    for name, size in (("huge", 2**31), ("one-line", 2**30)):
        with Path(name).open("wb") as file:
            file.write(b"x")
            file.truncate(size)  # a hole, which takes no room
    Path("many.txt").write_text("a\n" * 2**19)
    Path("dotted.toml").write_text("a." * 10**5 + "a = 1")
    Path("name.txt").write_text("a" * 10**6 + " = hold")
    Path("game.json").write_bytes((FORMATS / "replay-v1.json").read_bytes())


def cap_resources():
    memory = psutil.Process().memory_info().vms + SPARE_BYTES
    seconds = round(sum(os.times()[:2])) + SPARE_SECONDS
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))


def refusal_of_command(line):
    with redirect_stderr(errors := io.StringIO()):
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
    return errors.getvalue() if status == 2 else ""


def refusal_of_call(call):
    try:
        call()
    except ValueError as error:
        return str(error)
    return ""


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    write_files()
    # The caps are not for the compiler.
    gw.Replay.load("game.json")
    gw.Replay(gw.Game(), [gw.Move(0)])
    cap_resources()
    for line, cause in COMMANDS.items():
        if cause not in (message := refusal_of_command(line)):
            print(line[:80], message)
    for call, cause in CALLS:
        if cause not in (message := refusal_of_call(call)):
            print(cause, message)
    print("done")

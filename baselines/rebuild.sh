#!/usr/bin/env bash
# Rebuild everything in this folder. Games that the records hold are not played again.
set -euo pipefail
cd "$(dirname "$0")"
gridwar() { python -m gridwar_env "$@" --workers "${WORKERS:-2}"; }

time gridwar leaderboard roster.txt --out .
gridwar match expectimax:worlds=16,depth=2 greedy --records records.jsonl > expectimax-greedy.txt

gridwar sweep expectimax worlds=1,4,16 depth=1,2,3 --opponent front_goal_duel_tree_x --games 400 \
    --out sweep
best=$(python -c 'import json; print(json.load(open("sweep/sweep.json"))["best"])')
# The best cell was chosen on seed 0, so this match uses another seed.
gridwar match rollout "$best" --games 100 --seed 1 --records sweep/records.jsonl > sweep/rollout-best.txt

gridwar leaderboard 16x16/roster.txt --size 16 --tiebreak territory --games 60 --out 16x16

python variants.py
python tasks.py
../examples/blind_memory.sh
python blind.py
python teams.py

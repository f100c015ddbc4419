#!/usr/bin/env bash
# Train ppo with its defaults for five minutes on each of three seeds, and test each policy on fresh games.
# It rewrites training/results/, and needs runs/default-seed-N to be free.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p training/results
for seed in 0 1 2; do
    name=default-seed-$seed
    python training/train.py --method ppo --out "runs/$name" --seed "$seed" --minutes 5 --report
    cp "runs/$name/curve.csv" "training/results/$name.csv"
    python -m gridwar_env match "runs/$name" greedy --games 400 --json > "training/results/$name.json"
done

#!/usr/bin/env bash
# What is memory worth in blind play? Three seeds of recurrent_ppo.py with it and without.
# It rewrites training/results/memory/, and skips the networks that runs/memory/ holds.
set -euo pipefail
cd "$(dirname "$0")/.."

groups=()
for kind in memory no-memory; do
    groups+=("$kind=")
    for seed in 1 2 3; do
        path=runs/memory/$kind-$seed.safetensors
        [ -e "$path" ] || python examples/recurrent_ppo.py "--$kind" --seed "$seed" --path "$path"
        groups+=("examples/recurrent_ppo.py:Agent:path=$path")
    done
done
# A class plays a fresh seed by default. This one makes the published table repeatable.
python -m gridwar_env compare "${groups[@]}" --fog blind --tiebreak territory \
    --opponents greedy front_goal front_goal:memory=true --games 400 --seed 15810623430344111358 \
    --out runs/memory/comparison
mkdir -p training/results/memory
cp runs/memory/comparison/{COMPARISON.md,scores.png} training/results/memory

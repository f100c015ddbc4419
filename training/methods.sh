#!/usr/bin/env bash
# td, distill and ppo on three seeds each, for two minutes on one core, in runs/methods/.
# It rewrites training/results/methods/, and skips the runs that exist.
set -euo pipefail
cd "$(dirname "$0")/.."

train() {
    out=runs/methods/$1-$seed
    shift
    [ -e "$out/curve.png" ] || python training/train.py --out "$out" --seed "$seed" --minutes 2 \
        --opponent front_goal --eval-games 100 "$@" --report
}

for seed in 41 42 43; do
    train td --fractions 1 --noise 0.15 --num-envs 64 --workers 1 --eval-every 300000
    train distill --config training/configs/distill.toml --workers 1 --eval-every 40000
    train ppo --config training/configs/ppo.toml --eval-every 300000
done
python -m gridwar_env compare td='runs/methods/td-*' distill='runs/methods/distill-*' \
    ppo='runs/methods/ppo-*' --opponents front_goal champion --out runs/methods/comparison
mkdir -p training/results/methods
cp runs/methods/comparison/{COMPARISON.md,*.png} training/results/methods

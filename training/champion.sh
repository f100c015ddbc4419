#!/usr/bin/env bash
# Train `champion`, stage by stage, in runs/champion/. Run it again to go on after a stop.
# Further arguments go to every stage, such as --ray auto.
set -euo pipefail
cd "$(dirname "$0")/.."
for config in training/configs/champion/stage-*.toml; do
    run=runs/champion/$(basename "$config" .toml)
    if [ ! -e "$run/config.toml" ]; then
        python training/train.py --config "$config" --out "$run" "$@"
    elif [ ! -e "$run/report.csv" ]; then
        python training/train.py --resume --out "$run" "$@"
    fi
done
echo "The champion is $run/policy.safetensors"

#!/usr/bin/env bash
# Train with each library and play the result, in a virtual environment of its own: their pins differ.
#
#   examples/run_libraries.sh [supersuit] [torchrl] [tianshou] [rllib] [benchmarl]
set -euo pipefail
cd "$(dirname "$0")/.."

[ $# -gt 0 ] || set -- supersuit torchrl tianshou rllib benchmarl

for name in "$@"; do
    case $name in
        supersuit) example=supersuit_ppo packages=(supersuit==3.11.0 sb3-contrib==2.9.2) ;;
        torchrl) example=torchrl_ppo packages=(torchrl==0.15.0) ;;
        tianshou) example=tianshou_ppo packages=(tianshou==2.1.0) ;;
        rllib) example=rllib_self_play packages=("ray[rllib]==2.61.0") ;;
        benchmarl) example=benchmarl_teams packages=(torchrl==0.11.1 hydra-core tqdm) ;;
        *)
            echo "unknown library '$name': choose supersuit, torchrl, tianshou, rllib or benchmarl" >&2
            exit 2
            ;;
    esac
    venv=runs/venvs/$name
    [ -x "$venv/bin/pip" ] || "${PYTHON:-python3}" -m venv "$venv"
    install=("$venv/bin/pip" install --quiet --disable-pip-version-check)
    # First and alone, so that no library chooses a build of its own.
    "${install[@]}" torch==2.13.0
    "${install[@]}" -e . "${packages[@]}"
    # It names torchvision, which it never imports, and which would replace this torch.
    [ "$name" != benchmarl ] || "${install[@]}" --no-deps benchmarl==1.5.2

    "$venv/bin/python" "examples/$example.py"
    "$venv/bin/gridwar" match "examples/$example.py:Agent" greedy --games 2
    "$venv/bin/python" -c '
import sys
from importlib.metadata import version
print("Ran with", ", ".join(f"{name} {version(name)}" for name in sys.argv[1:]))
' "${packages[@]%%[[=]*}" gymnasium pettingzoo torch
done

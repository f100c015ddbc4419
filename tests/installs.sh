#!/usr/bin/env bash
# Install the last commit from a wheel and from a git URL, each into a new virtual environment
# outside the checkout. The base install and then each extra must do its job there. The arguments
# are further requirements for training, such as a pin of torch.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}
work=$(mktemp -d)
viewer=
trap '[ -z "$viewer" ] || kill "$viewer"; rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH
export PIP_DISABLE_PIP_VERSION_CHECK=1 NUMBA_CACHE_DIR=$work/cache

git clone --quiet "$root" source
"$python" -m pip wheel --quiet --no-deps --wheel-dir dist ./source
rm -rf source

try_out() {
    local name=$1 source=$2
    echo "== From the $name"
    "$python" -m venv "$name"
    mkdir "$name-user" && cd "$name-user"
    local bin=$work/$name/bin
    export MINARI_DATASETS_PATH=$PWD/datasets
    shift 2

    "$bin/pip" install --quiet "$source"
    "$bin/python" - <<'END'
from importlib import resources, util
assert util.find_spec("torch") is None, "the base install has torch"
assert resources.files("gridwar_env").joinpath("py.typed").is_file()
END
    "$bin/gridwar" train --out td --steps 100000 --report
    "$bin/gridwar" match champion-v1 td --games 20 --replays games
    "$bin/gridwar" replay games/000001-*.json --html game.html

    "$bin/gridwar" benchmark td --task standard | grep "front_goal (baseline)"

    for extra in onnx datasets openspiel jax ray; do
        "$bin/pip" install --quiet "gridwar[$extra]"
        "$bin/python" "$root/tests/extra_jobs.py" "$extra"
    done

    "$bin/pip" install --quiet "gridwar[train]" "$@"
    "$bin/gridwar" train --method ppo --out run --steps 100000 --report
    "$bin/gridwar" match run random --games 20
    "$bin/gridwar" leaderboard --rate run --games 4 --workers 2 --out rating
    test -s rating/ratings.png

    "$bin/pip" install --quiet "gridwar[viewer]"
    "$bin/gridwar" play run --no-browser --port 0 > address & viewer=$!
    until grep -q http address; do kill -0 "$viewer"; sleep 1; done
    "$bin/python" - "$(grep -o 'http[^ ]*' address)" <<'END'
import sys, urllib.request
get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
for path, expected in (("", "<canvas"), ("main.js", "import"), ("board.js", "draw"), ("api/setup", "champion")):
    assert expected in get(f"{sys.argv[1].rstrip('/')}/{path}").read().decode(), path
END
    kill "$viewer" && viewer=
    cd "$work"
}

try_out wheel "$work"/dist/*.whl "$@"
try_out url "git+file://$root" "$@"
echo "Both installs work."

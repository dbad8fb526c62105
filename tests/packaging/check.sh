#!/usr/bin/env bash
# Installs the last commit as a git URL, an sdist and a wheel, each into a clean environment outside the checkout,
# and runs the main job. Then builds both examples against the wheel.
# Each argument is a Python: a program, or else a version for micromamba to fetch, or "newest".
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1
# With one build folder and relative paths, ccache compiles the core once for all routes.
export TMPDIR=$scratch CCACHE_BASEDIR=$scratch CCACHE_NOHASHDIR=1 SKBUILD_BUILD_DIR=build/packaging

install_and_run() {
    echo "== $1"
    rm -rf env
    "$python" -m venv env
    env/bin/pip install --no-cache-dir --no-compile "$1"
    env/bin/python "$root/tests/packaging/main_job.py" "$root/examples/orders.csv"
}

git clone -q "$root" source
for python in "$@"; do
    rm -rf conda tools dist
    if ! command -v "$python" >/dev/null; then
        [[ $python == newest ]] && wanted=python || wanted=python=$python
        micromamba create -q -y -p "$scratch/conda" -c conda-forge "$wanted"
        python=$scratch/conda/bin/python
    fi
    "$python" -m venv tools
    tools/bin/pip install build
    tools/bin/python -m build --outdir dist source >build.log 2>&1 || { cat build.log; exit 1; }
    install_and_run dist/*.whl
    "$root/tests/packaging/examples.sh" "$scratch/env/bin/python"
    install_and_run dist/*.tar.gz
    install_and_run "git+file://$scratch/source"
done

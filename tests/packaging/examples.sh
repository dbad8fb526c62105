#!/usr/bin/env bash
# Builds and runs both embedding examples against the basketry that the given Python has installed.
set -euo pipefail
python=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$root/examples" .
package=$("$python" -c 'import basketry; print(basketry.__path__[0])')

cmake -S examples/c -B build -DCMAKE_PREFIX_PATH="$package" >/dev/null
cmake --build build >/dev/null
build/mine | LC_ALL=C sort | diff - "$root/tests/packaging/c_example.txt"

"$python" "$root/tests/samples.py" "$root/"docs/embedding.md pip >manual.sh
PATH=$(dirname "$python"):$PATH PIP_QUIET=1 PIP_TARGET=$scratch/site PYTHONPATH=$scratch/site bash -e manual.sh
PYTHONPATH=site "$python" -c 'from itemset_sizes import itemset_sizes
import basketry as bk
assert itemset_sizes(bk.Transactions([range(4), range(4), [9]]), 2) == {1: 4, 2: 6, 3: 4, 4: 1}'
echo "both examples ran"

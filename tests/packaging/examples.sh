#!/usr/bin/env bash
# Builds and runs both embedding examples against the basketry that the given Python has installed.
set -euo pipefail
python=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$root/examples/c" "$root/examples/cython" .
package=$("$python" -c 'import basketry; print(basketry.__path__[0])')

cmake -S c -B c/build -DCMAKE_PREFIX_PATH="$package" >/dev/null
cmake --build c/build >/dev/null
c/build/mine | LC_ALL=C sort | diff - "$root/tests/packaging/c_example.txt"

"$python" -m pip --disable-pip-version-check install --quiet cython "setuptools>=70.1"
"$python" -m pip --disable-pip-version-check install --quiet --no-build-isolation --target site ./cython
PYTHONPATH=site "$python" -c 'from itemset_sizes import itemset_sizes
import basketry as bk
assert itemset_sizes(bk.Transactions([range(4), range(4), [9]]), 2) == {1: 4, 2: 6, 3: 4, 4: 1}'
echo "both examples ran"

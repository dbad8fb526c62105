"""How near the search comes to the machine's limits. Each figure is the best of five runs."""

import subprocess
from math import comb

import basketry as bk
from basketry._native import core
from bench import generate
from bench.datasets import ROOT, SCRATCH, data_file

RUNS = 5
OUTPUTS = {"supermarket": 139, "chess": 1598, "mushroom": 407, "connect": 47290, "accidents10k": 1500}
PAIR_ROWS, PAIR_COLUMNS = (2_048, 16_384, 131_072), 200


def peaks() -> list[float]:
    """Cycles, intersected words and fresh bytes per second."""
    program, tier = SCRATCH / "headroom", core.active_tier()
    SCRATCH.mkdir(parents=True, exist_ok=True)
    flags = ["-O3", "-pthread", f"-DBK_TIER={tier}", "-march=native", "-Icsrc", "-Icsrc/include"]
    subprocess.run(["cc", *flags, "bench/headroom.c", "-o", str(program)], cwd=ROOT, check=True)
    runs = [subprocess.check_output([program, str(core.default_threads())]).split() for _ in range(RUNS)]
    return [max(map(float, figure)) for figure in zip(*runs, strict=True)]


def output_speeds(name: str, min_count: int) -> tuple[float, float]:
    """Result bytes per second of the output phase, and of the whole search."""
    baskets = bk.read(data_file(f"fimi/{name}.dat"))
    phases = [bk.mine_itemsets(baskets, min_count=min_count).stats["seconds"] for _ in range(RUNS)]
    table = bk.mine_itemsets(baskets, min_count=min_count).to_arrow().select(["items", "count"])
    output = min(seconds["output"] for seconds in phases)
    return table.nbytes / output, table.nbytes / min(sum(seconds.values()) for seconds in phases)


def pair_speed(n_rows: int) -> float:
    """Words per second on one thread while listing all pairs of a table, where every word is intersected."""
    baskets = bk.Transactions(generate.table(n_rows, PAIR_COLUMNS, 2).lists())
    runs = [bk.mine_itemsets(baskets, min_count=1, max_size=2, threads=1) for _ in range(RUNS)]
    return comb(len(baskets.items), 2) * n_rows / 64 / min(run.stats["seconds"]["search"] for run in runs)


def main() -> None:
    cycles, words, fresh = peaks()
    print("| Result bytes written, all threads | Output phase | Share of the limit | With the search |")
    print(f"|---|--:|--:|--:|\n| The limit: filling fresh huge pages | {fresh / 1e9:.1f} GB/s | | |")
    for name, min_count in OUTPUTS.items():
        output, whole = output_speeds(name, min_count)
        shown = f"{output / 1e9:.1f} GB/s | {output / fresh:.0%} | {whole / 1e9:.1f} GB/s"
        print(f"| {name} {min_count} | {shown} |")
    print(f"\n| Bitmap words, one thread at {cycles / 1e9:.1f} GHz | Per cycle | Share of the limit |")
    print(f"|---|--:|--:|\n| The limit: the kernel alone, in cache | {words / cycles:.2f} | |")
    for n_rows in PAIR_ROWS:
        speed = pair_speed(n_rows)
        print(f"| All pairs of a table of {n_rows:,} rows | {speed / cycles:.2f} | {speed / words:.0%} |")


if __name__ == "__main__":
    main()

"""Records as text: lines for the terminal and Markdown for the manual."""

from bench.case import Target
from bench.records import ANOTHER_ANSWER, Record, Timings, by_group, mean_ratio

HEADINGS = ["Case", "basketry", "Against", "Its figure", "Ratio", "Target"]
VERDICTS = {True: "met", False: "MISSED"}


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e3), ("µs", 1e6)):
        if seconds * scale >= 0.9995:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.{1 if ratio >= 2 else 2}f}x"


def _figure(record: Record, timings: Timings) -> str:
    value = record.figure(timings)
    return duration(value) if record.metric == "seconds" else f"{value / 1e6:,.1f} MB"


def cells(record: Record) -> list[str]:
    if record.ours.problem:
        return [
            record.name,
            f"skipped: {record.ours.problem}" if record.skipped else record.ours.problem,
            *[""] * 4,
        ]
    target, peer, ratio = Target(**record.target), record.best_peer, record.ratio
    against = [peer.name, _figure(record, peer)] if peer else ["", ""]
    if record.peers and not peer:
        against = [record.peers[0].name, record.peers[0].problem or ""]
    shown = "" if ratio is None else f"{1 / ratio:.2f}x the cost" if target.cost else times(ratio)
    limit = target.cost or target.ratio
    goal = duration(target.seconds) if target.seconds else f"{limit or 0:g}x"
    verdict = "" if record.met is None else f"{goal} {VERDICTS[record.met]}"
    return [record.name, _figure(record, record.ours), *against, shown, verdict]


def mean_cells(records: list[Record]) -> list[str] | None:
    mean, target = mean_ratio(records), Target(**records[0].target)
    if mean is None or len(records) == 1 or target.cost:
        return None
    verdict = f"{target.mean:g}x {VERDICTS[mean >= target.mean]}" if target.mean else ""
    return ["geometric mean", "", "", "", times(mean), verdict]


def rounds(records: list[Record]) -> str:
    counts = sorted({len(record.ours.seconds) for record in records})
    return f"{counts[0]} to {counts[-1]}, by case" if len(counts) > 1 else str(counts[0])


def disagreements(record: Record) -> list[str]:
    """Peers that were left out for their answer, which a reader should know of."""
    return [
        f"{peer.name} gave {peer.answer} for {record.name}, not {record.ours.answer}."
        for peer in record.peers
        if peer.problem == ANOTHER_ANSWER
    ]


def line(group: str, row: list[str]) -> str:
    name, ours, peer, theirs, ratio, verdict = row
    return f"{group + '/' + name:<44} {ours:>9}  {peer:<20} {theirs:>9} {ratio:>7}  {verdict}".rstrip()


def markdown(records: list[Record]) -> str:
    """One table for each group."""
    parts = []
    for group, members in by_group(records).items():
        rows = [
            HEADINGS,
            ["---", "--:", "---", "--:", "--:", "---"],
            *map(cells, members),
            mean_cells(members),
        ]
        table = "\n".join(f"| {' | '.join(row)} |" for row in rows if row)
        parts.append(f"#### {group}\n\n{table}\n")
        parts += [f"{remark}\n" for record in members for remark in disagreements(record)]
    return "\n".join(parts)

"""The public cases and their right answers, from core_cases.tsv."""

import csv
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from bench.datasets import fimi
from bench.miners import Job


@dataclass(frozen=True)
class CoreCase:
    data: str
    job: Job
    expected: Any

    @property
    def name(self) -> str:
        return f"{self.data} {self.job.min_count}"


def core_cases(*tasks: str) -> list[CoreCase]:
    """The cases of `tasks`, task by task."""
    lines = Path(__file__).with_suffix(".tsv").read_text().splitlines()
    rows = list(csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t"))
    return [_case(row) for task in tasks for row in rows if row["task"] == task]


def _case(row: dict[str, str]) -> CoreCase:
    data = row["file"].removesuffix(".dat")
    answer = [int(row[column]) for column in ("results", "sum_of_counts", "sum_of_sizes") if row[column]]
    job = Job(row["task"], int(row["min_count"]), partial(fimi, data))
    return CoreCase(data, job, answer[0] if job.task == "count" else answer)

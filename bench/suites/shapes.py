"""Generated data of shapes that the public sets lack, held to the same worst-case targets.

Case names give the shape and the minimum count: one high and one low for each shape. The shapes are
defined in `bench/suites/shapes.py`. Rules have one-item consequents.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from bench import miners
from bench.case import Case, Target
from bench.datasets import Baskets, cached_lists


@dataclass(frozen=True)
class Shape:
    name: str
    generator: str
    arguments: tuple[Any, ...]
    min_counts: tuple[int, ...]
    label: Callable[[int], Any] = int
    calls: int = 1

    def load(self) -> Baskets:
        key = "-".join(map(str, (self.name, self.generator, *self.arguments)))
        return cached_lists(key, self._generate)

    def _generate(self) -> Baskets:
        from bench import generate

        baskets = getattr(generate, self.generator)(*self.arguments).lists()
        return [[self.label(item) for item in basket] for basket in baskets]


SHAPES = [
    Shape("many rows, few items", "table", (300_000, 10, 3), (60_000, 300)),
    Shape("long tail", "zipf", (300_000, 200_000, 6, 0.9), (1_500, 5)),
    Shape("huge baskets", "quest", (150, 20_000, 1_500, 12), (60, 32)),
    Shape("wide table", "table", (80, 400, 4, 4, 0.6), (25, 13)),
    Shape("long patterns", "quest", (50_000, 1_000, 20, 6), (500, 50)),
    Shape("string labels", "quest", (100_000, 5_000, 10), (500, 20), "product {:05}".format),
    Shape("tiny", "zipf", (50, 20, 5), (10, 2), calls=200),
]


def cases() -> Iterator[Case]:
    for task, target in miners.TARGETS.items():
        for shape in SHAPES:
            for min_count in shape.min_counts:
                job = miners.Job(task, min_count, shape.load)
                ours, peers = (
                    miners.ours(job, calls=shape.calls),
                    miners.best_of_pyfim(job, calls=shape.calls),
                )
                yield Case(task, f"{shape.name} {min_count}", ours, peers, Target(ratio=target.ratio))

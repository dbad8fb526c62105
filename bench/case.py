"""What a suite is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Contender:
    """One way to do a case's job. Every run of it gets a fresh process.

    Only `run(load())` is timed, and of that only `run`. `warm_up()` comes first: it should import the
    libraries and make one tiny call. `answer(result)` reduces the result to a small JSON value, by
    which contenders are compared.
    """

    name: str
    run: Callable[[Any], Any]
    load: Callable[[], Any] = lambda: None
    warm_up: Callable[[], object] = lambda: None
    answer: Callable[[Any], Any] = len
    environment: Mapping[str, str] = field(default_factory=dict)
    calls: int = 1  # Calls in the timed region, for jobs too short to time once.
    own_seconds: bool = False  # `run` returns the figure itself, where that is not its whole duration.
    units: float = 1  # The figure is divided by this, to compare costs per result.


@dataclass(frozen=True)
class Target:
    """What a case must reach. The ratio is the best peer's figure over ours."""

    ratio: float | None = None
    mean: float | None = None  # Geometric mean of the ratios in the case's group.
    cost: float | None = None  # Upper limit on the inverse ratio, where the "peer" is an easier job.
    seconds: float | None = None  # Upper limit on our own time.
    from_seconds: float = 0  # The target holds only where the peer takes this long.


@dataclass(frozen=True)
class Case:
    """A job, done by us and by its peers. List first the peer most likely to win."""

    group: str
    name: str
    ours: Contender
    peers: Sequence[Contender] = ()
    target: Target = field(default_factory=Target)
    expected: Any = None  # Without it, our answer must equal a peer's.
    same_answer: bool = True  # False where the peer does a different job on purpose.
    own_peers: bool = False  # The peers are basketry too, so their saved timings go stale.
    metric: Literal["seconds", "bytes"] = "seconds"
    time_limit: float = 30
    most_repeats: int = 1000  # For a case whose every round takes a minute.

    @property
    def key(self) -> str:
        return f"{self.group}/{self.name}"

    @property
    def contenders(self) -> list[Contender]:
        return [self.ours, *self.peers]

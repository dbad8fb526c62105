"""The weights of a ranking, and where they came from."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from basketry.arguments import check_number
from basketry.errors import InputError


class Expert(NamedTuple):
    """`weight` is the expert's say in the subjective weights, and 0 for one left out as inconsistent."""

    name: str
    weight: float
    consistency_ratio: float


class Weights(dict[str, float]):
    """Each criterion's weight: `alpha` of its `subjective` weight and the rest of its `entropy` weight."""

    def __init__(
        self,
        subjective: Mapping[str, float],
        entropy: Mapping[str, float],
        alpha: float,
        cost: Sequence[str] = (),
        experts: Sequence[Sequence[Any]] = (),
    ) -> None:
        blended = blend(
            np.array([*subjective.values()]), np.array([entropy[name] for name in subjective]), alpha
        )
        super().__init__(zip(subjective, blended.tolist(), strict=True))
        self.subjective, self.entropy, self.alpha = dict(subjective), dict(entropy), float(alpha)
        self.cost = tuple(cost)
        self.experts = tuple(Expert(*expert) for expert in experts)

    @property
    def excluded_experts(self) -> tuple[Expert, ...]:
        return tuple(expert for expert in self.experts if not expert.weight)

    def describe(self) -> list[str]:
        """Sentences that give the weights and name any expert left out."""
        listed = ", ".join(
            f"{name}{' (cost)' if name in self.cost else ''} {weight:.3f}" for name, weight in self.items()
        )
        return [f"Ranked with the weights {listed}."] + [
            f"Left out {expert.name} as inconsistent (consistency ratio {expert.consistency_ratio:.2f})."
            for expert in self.excluded_experts
        ]

    def to_state(self) -> dict[str, Any]:
        """What `from_state` needs, as data that JSON can hold."""
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(**state)


def blend(subjective: NDArray[np.float64], entropy: NDArray[np.float64], alpha: float) -> NDArray[np.float64]:
    alpha = check_number("alpha", alpha, 0, 1)
    return alpha * subjective + (1 - alpha) * entropy


def shares(weights: Any, criteria: Sequence[Any]) -> NDArray[np.float64]:
    """Weights by criterion, in order or equal (None), scaled to sum to 1."""
    if weights is None:
        weights = [1] * len(criteria)
    elif hasattr(weights, "keys"):
        if set(weights.keys()) != set(criteria):
            raise InputError(
                f"weights must name exactly the criteria {list(criteria)}, not {list(weights.keys())}."
            )
        weights = [weights[name] for name in criteria]
    if not hasattr(weights, "__len__") or len(weights) != len(criteria):
        raise InputError(
            f"weights must have one number for each of the {len(criteria)} criteria, not {weights!r}."
        )
    checked = np.array([check_number("A weight", weight, 0) for weight in weights])
    if not checked.any():
        raise InputError("At least one weight must be above 0.")
    checked /= checked.max()
    return checked / checked.sum()

"""Sequential patterns: what customers buy next."""

from basketry.sequences.data import Sequences, read_sequences
from basketry.sequences.mining import mine_sequences

__all__ = ["Sequences", "mine_sequences", "read_sequences"]

"""The conditions of a Gaussian Takagi-Sugeno model as arrays, and the strengths that they give."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fuzzcompile.arrays import Flags, Floats, Indexes
from fuzzcompile.learning.regressor.scaled import Scaled

ABSENT = -1
_NEGLIGIBLE = -60.0  # a log share; lower ones would make slow subnormal numbers


@dataclass(frozen=True)
class Premises:
    """Rule k tests numeric input j against the set `terms[k, j]`. Rules may share a set."""

    terms: Indexes
    centres: Floats
    sharpness: Floats  # 1 / sigma, so that a set which tests nothing is at 0 and not at infinity
    allowed: tuple[Flags, ...]  # for each categorical input, the categories that each rule takes

    @staticmethod
    def unshared(centres: Floats, sharpness: Floats, allowed: tuple[Flags, ...]) -> "Premises":
        """A set of its own for every rule and numeric input."""
        terms = np.arange(centres.size).reshape(centres.shape)
        return Premises(terms, centres.ravel(), sharpness.ravel(), allowed)

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def tested(self) -> Flags:
        return np.not_equal(self.terms, ABSENT)

    @property
    def columns(self) -> Indexes:
        """The input of each set."""
        columns = np.zeros(len(self.centres), np.intp)
        columns[self.terms[self.tested]] = self.tested.nonzero()[1]
        return columns

    def by_rule(self) -> tuple[Floats, Floats]:
        """Centres and sharpness for each rule and input; both are 0 where there is no condition."""
        return np.append(self.centres, 0.0)[self.terms], np.append(self.sharpness, 0.0)[self.terms]

    def with_terms(self, terms: Indexes) -> "Premises":
        """The same sets put to other use, less those that no rule tests any more."""
        used = np.unique(terms[terms != ABSENT])
        renumbered = np.where(terms == ABSENT, ABSENT, np.searchsorted(used, terms))
        return Premises(renumbered, self.centres[used], self.sharpness[used], self.allowed)

    def without(self, conditions: Flags) -> "Premises":
        return self.with_terms(np.where(conditions, ABSENT, self.terms))

    def moved(self, parameters: Floats) -> "Premises":
        """With all centres, and then all sharpnesses, from one vector."""
        count = len(self.centres)
        return replace(self, centres=parameters[:count], sharpness=parameters[count:])

    def shares(self, data: Scaled) -> Floats:
        """Each rule's strength on each sample, as a share of all the rules' strengths."""
        centres, sharpness = self.by_rule()
        precision = sharpness**2
        pull = precision * centres
        constant = -0.5 * (pull * centres).sum(axis=1, keepdims=True)
        logs: Floats = np.concatenate([constant, pull, -0.5 * precision], axis=1) @ data.powers
        for allowed, codes in zip(self.allowed, data.codes, strict=True):
            if not allowed.all():
                logs += np.where(allowed, 0.0, -1e300)[:, codes]
        logs -= logs.max(axis=0)
        np.exp(np.maximum(logs, _NEGLIGIBLE, out=logs), out=logs)
        logs /= logs.sum(axis=0)
        return logs

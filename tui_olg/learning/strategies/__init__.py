"""The active strategies, by the name that `--strategy` takes."""

from tui_olg.learning.strategies.strategy import Margin, MostProgress, Random, Strategy
from tui_olg.learning.strategies.variance import (
    ExpectedRisk,
    SigmaOptimal,
    UncertainVOptimal,
    VOptimal,
)
from tui_olg.learning.strategies.weighted_sigma_opt import UncertainSigmaOptimal

STRATEGIES: dict[str, type[Strategy]] = {
    "progress": MostProgress,
    "random": Random,
    "margin": Margin,
    "v-opt": VOptimal,
    "sigma-opt": SigmaOptimal,
    "weighted-v-opt": UncertainVOptimal,
    "expected-risk": ExpectedRisk,
    "weighted-sigma-opt": UncertainSigmaOptimal,
}

"""From mistakes to generalisation, after Cesa-Bianchi, Conconi and Gentile (2004).

Let εₛ be the share of the labelled, unrevealed vertices that the learner gets wrong just before
passive trial s. If each of t such trials is drawn uniformly, and M are mistakes, then with
probability 1 − δ and for every t at once

    mean εₛ  ≤  min over λ of  (1 − exp(−(λM + ln(rates/δ)) / t)) / (1 − e^−λ).

That is Ville's inequality for exp(−λM) / Π(1 − εₛ(1 − e^−λ)), a union over the λ, then Jensen's.
"""

import numpy as np

RATES = 2.0 ** np.arange(-4, 4)
DOUBT = 0.05
MEASURED_EVERY_TRIAL_UP_TO = 1000  # vertices
MEASURES_A_DOUBLING = 8


def risk_bound(trials: int, mistakes: int) -> float:
    exponents = (RATES * mistakes + np.log(len(RATES) / DOUBT)) / trials
    return min(1.0, float((np.expm1(-exponents) / np.expm1(-RATES)).min()))


def measuring_stride(position: int, size: int) -> int:
    """ε costs a solve, so on a large graph it is measured only at the multiples of this."""
    if size <= MEASURED_EVERY_TRIAL_UP_TO:
        return 1
    return 1 << (position // (2 * MEASURES_A_DOUBLING)).bit_length()

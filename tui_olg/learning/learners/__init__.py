"""The learners, by the name that `--learner` takes."""

from tui_olg.learning.learners.baselines import Spine, Vote
from tui_olg.learning.learners.blend import Blend
from tui_olg.learning.learners.cyclic import CyclicProj
from tui_olg.learning.learners.gp import GaussianProcess
from tui_olg.learning.learners.learner import Learner
from tui_olg.learning.learners.minimum_norm import MinimumNorm
from tui_olg.learning.learners.projection import NProj, OneProj, Perceptron

LEARNERS: dict[str, type[Learner]] = {
    "1-proj": OneProj,
    "mni": MinimumNorm,
    "c-proj": CyclicProj,
    "n-proj": NProj,
    "perceptron": Perceptron,
    "vote": Vote,
    "blend": Blend,
    "spine": Spine,
    "gp": GaussianProcess,
}
PAPERS_LEARNERS = ("1-proj", "mni", "c-proj")

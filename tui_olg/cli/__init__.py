"""`commands` holds the flags, and the module named after a command runs it and prints."""

import atexit
import gc

from tui_olg.base.threads import take_over_from_blas

take_over_from_blas()  # here, because it has to come before numpy is loaded
# Importing makes many objects and no garbage, and collecting them was a sixth of a small run.
gc.set_threshold(100_000)
atexit.register(gc.freeze)

"""One module a command: parse, call, print."""

from tui_olg.base.threads import take_over_from_blas

take_over_from_blas()  # here, because it has to come before numpy is loaded

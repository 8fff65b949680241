"""A quick start and end for a command or a stage. The library never calls this in a user's process."""

import atexit
import gc
import os
import sys


def spare_garbage_collection() -> None:
    """Collect rarely, and not at exit. With PyTorch, the defaults cost a short stage half its time."""
    gc.set_threshold(500_000)
    atexit.register(_leave_the_rest_to_the_system)


def _leave_the_rest_to_the_system() -> None:
    gc.freeze()
    # PyTorch's Triton would now list every frozen object as a leak. Errors were printed before this.
    sys.stderr.flush()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)

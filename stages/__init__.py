"""One script per DVC stage: read params and inputs, call the library, write outputs."""

import atexit
import gc

gc.set_threshold(500_000)  # at the default, a third of a short stage goes on collecting during imports
atexit.register(gc.freeze)

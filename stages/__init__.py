"""One script per DVC stage: read params and inputs, call the library, write outputs."""

from mindgloss.core.process import spare_garbage_collection

spare_garbage_collection()

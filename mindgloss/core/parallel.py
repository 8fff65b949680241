"""Many small fits at once. BLAS gains nothing from a second core on small matrices."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import ThreadpoolController

from mindgloss.core.progress import track

SMALL = 2**22  # responses; a larger fit keeps all cores busy alone, and needs the memory


def fit_each[T, R](fit: Callable[[T], R], items: Sequence[T], what: str, at_once: bool) -> Iterable[R]:
    """`fit` of each item, in order. With `at_once`, each of BLAS's cores takes a fit of its own."""
    if not at_once:
        return map(fit, track(items, what))
    blas = ThreadpoolController().select(user_api="blas")
    cores = min((library["num_threads"] for library in blas.info()), default=1)
    with blas.limit(limits=1), ThreadPoolExecutor(cores) as pool:
        return list(track(pool.map(fit, items), what, len(items)))

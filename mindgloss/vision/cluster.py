"""The same extraction on Dask's workers, which must see the pictures under the same path."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

import pyarrow as pa

from mindgloss.core.errors import InputError
from mindgloss.core.features import Origin, check_same_origin
from mindgloss.vision.backbones import Backbone
from mindgloss.vision.extraction import Extractor, Shard, in_order, locally
from mindgloss.vision.params import BackboneParams
from mindgloss.vision.sources import Source

SCHEDULER = "MINDGLOSS_SCHEDULER"  # not a param: where features are made must not make them stale
SHARDS_IN_FLIGHT = 128
_one_shard_at_a_time = threading.Lock()  # a shard already uses all of a worker's threads


def shard_runner(backbone: Backbone, path: Path) -> Callable[[Iterable[Shard]], Iterator[pa.Table]]:
    address = os.environ.get(SCHEDULER)
    return partial(_on_cluster, address, backbone, path) if address else partial(locally, backbone, path)


def _on_cluster(address: str, backbone: Backbone, path: Path, shards: Iterable[Shard]) -> Iterator[pa.Table]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(f"{SCHEDULER} is set, but Dask is missing: install the `cluster` extra") from None
    task = partial(_extract_shard, backbone.params, backbone.origin(), path.resolve())
    with Client(address) as client:
        yield from in_order(client.get_executor(pure=False), (partial(task, s) for s in shards), SHARDS_IN_FLIGHT)


@lru_cache(maxsize=1)
def _worker_state(params: BackboneParams, path: Path, changed: float) -> tuple[Extractor, Origin, Source]:
    from distributed import get_worker

    backbone = Backbone(params)
    return Extractor(backbone, get_worker().state.nthreads), backbone.origin(), Source(path)


def _extract_shard(params: BackboneParams, origin: Origin, path: Path, shard: Shard) -> pa.Table:
    with _one_shard_at_a_time:
        extractor, own, source = _worker_state(params, path, path.stat().st_mtime)
        check_same_origin(origin, own, "a worker's backbone")
        return extractor(source, shard)

"""Features of many pictures, shard by shard, on this machine or on a cluster."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import torch

from mindgloss.core.devices import devices, exact_convolutions
from mindgloss.core.errors import InputError
from mindgloss.core.features import feature_table
from mindgloss.core.files import atomic, digest
from mindgloss.core.progress import track
from mindgloss.vision.backbones import Backbone
from mindgloss.vision.decoding import open_picture, to_pixels
from mindgloss.vision.index import content_hash
from mindgloss.vision.runner import GPU_BATCH, Layers, Runner, concatenated
from mindgloss.vision.sources import Source

Shard = list[tuple[str, str]]  # ids with their content hashes
Files = list[tuple[bytes, str]]  # pictures as stored, with where they lie
SHARD = 1024
DECODED_TOGETHER = 4


class Extractor:
    """Call it with a shard. Every core decodes pictures, and the CPU or the cards run the network."""

    def __init__(self, backbone: Backbone, cores: int | None = None) -> None:
        self.backbone = backbone
        self.runners = [Runner(backbone, device) for device in devices()]
        self.cores = cores or torch.get_num_threads()
        # cuDNN plans its convolutions anew in each thread, so a card keeps one for all shards.
        self._card_threads = [ThreadPoolExecutor(1) for runner in self.runners if runner.device.type == "cuda"]

    def __call__(self, source: Source, shard: Shard) -> pa.Table:
        precisions = {runner.precision for runner in self.runners}
        parts = self._on_cards(source, shard) if self._card_threads else self._on_cpu(source, shard)
        precisions |= {runner.precision for runner in self.runners}  # a card may have left float16
        return feature_table([id for id, _ in shard], concatenated(parts), "+".join(sorted(precisions)))

    def _on_cpu(self, source: Source, shard: Shard) -> list[Layers]:
        """Each thread decodes and runs its own batch, so that no core waits for another."""
        runner = self.runners[0]

        def run(files: Files) -> Layers:
            return runner(self._decode(files))

        jobs = (partial(run, files) for files in _read(source, shard, runner.batch))
        threads = torch.get_num_threads()
        try:
            with ThreadPoolExecutor(self.cores, initializer=torch.set_num_threads, initargs=(1,)) as pool:
                parts = in_order(pool, jobs, 2 * self.cores)
                return list(track(parts, "Pictures in this shard", math.ceil(len(shard) / runner.batch)))
        finally:
            torch.set_num_threads(threads)

    def _on_cards(self, source: Source, shard: Shard) -> list[Layers]:
        """Decoding goes on, a few pictures to a thread, while the cards take full batches in turn."""
        jobs = (partial(self._decode, files) for files in _read(source, shard, DECODED_TOGETHER))
        cards = cycle(zip(self._card_threads, self.runners, strict=True))
        running = []
        with ThreadPoolExecutor(self.cores) as pool, exact_convolutions():
            decoded = in_order(pool, jobs, 2 * self.cores)
            while batch := list(islice(decoded, GPU_BATCH // DECODED_TOGETHER)):
                thread, runner = next(cards)
                running.append(thread.submit(runner, np.concatenate(batch)))
            return [future.result() for future in running]

    def _decode(self, files: Files) -> np.ndarray:
        return np.stack([to_pixels(open_picture(*file), self.backbone.preprocessing) for file in files])


def _read(source: Source, shard: Shard, together: int) -> Iterator[Files]:
    for start in range(0, len(shard), together):
        yield [_read_unchanged(source, *picture) for picture in shard[start : start + together]]


def _read_unchanged(source: Source, id: str, indexed: str) -> tuple[bytes, str]:
    data = source.read(id)
    if content_hash(data) != indexed:
        raise InputError(f"{source.where(id)}: changed since it was indexed; run again")
    return data, source.where(id)


def in_order[T](pool: Executor, jobs: Iterable[Callable[[], T]], ahead: int) -> Iterator[T]:
    """Like Executor.map, but with a bounded number of jobs in memory."""
    running: deque[Future[T]] = deque()
    for job in jobs:
        running.append(pool.submit(job))
        if len(running) > ahead:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def extract(
    index: pd.DataFrame, run: Callable[[Iterable[Shard]], Iterator[pa.Table]], work: Path | None = None
) -> Iterator[pa.Table]:
    """The index's features in order. Shards kept in `work`, which must be named after the backbone, are resumed."""

    def shard(start: int) -> Shard:
        rows = index.iloc[start : start + SHARD]
        return list(zip(rows["id"], rows["hash"], strict=True))

    starts = range(0, len(index), SHARD)
    kept = {start: work / f"{digest(shard(start))}.parquet" for start in starts} if work else {}
    done = {start for start, path in kept.items() if path.exists()}
    fresh = run(shard(start) for start in starts if start not in done)
    for start in track(starts, "Extracting features"):
        table = pq.read_table(kept[start]) if start in done else next(fresh)
        if work and start not in done:
            with atomic(kept[start]) as draft:
                pq.write_table(table, draft, use_dictionary=False)
        yield table


def locally(backbone: Backbone, path: Path, shards: Iterable[Shard]) -> Iterator[pa.Table]:
    """Each shard's features, made on this machine."""
    return map(partial(Extractor(backbone), Source(path)), shards)

"""Exports a large world's mesh in tiles, on one machine or on a Dask cluster.

    karst.farm.export("world.karst", "tiles/world.glb", tile=512, bake=True, client=client)

Every machine must see the world's file and the output's folder under the same paths.
"""

from __future__ import annotations

import concurrent.futures
import functools
import hashlib
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import karst

TASKS = 512  # At most. Each is lost as a whole with its worker.
NO_LIMIT = 1 << 62
ART = {".png", ".jpg", ".jpeg", ".glb", ".gltf", ".bin", ".obj", ".mtl", ".fbx", ".stl"}

# What is known of a tile that is done: its hash, then its file's length and time unless it has no ground.
Record = list[Any]


class Client(Protocol):
    """What is needed of a `distributed.Client`."""

    def get_executor(self, **options: Any) -> concurrent.futures.Executor: ...


@dataclass
class Report:
    written: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)  # From an earlier run, since their ground is the same.


@dataclass(frozen=True)
class Job:
    world: Path
    hash: str
    memory: int
    output: Path
    options: dict[str, Any]

    def path_of(self, column: int, row: int) -> Path:
        return self.output.with_name(f"{self.output.stem}_x{column}_y{row}{self.output.suffix}")


@functools.lru_cache(maxsize=1)
def opened(path: Path, world_hash: str, memory: int) -> karst.Snapshot:
    """A worker keeps the world from task to task, and reads only the parts that they need."""
    snapshot = karst.open(path, memory=memory, history=False, context=karst.context()).snapshot()
    if snapshot.hash() != world_hash:
        raise karst.StateError(f"{path} has been changed since the export began")
    return snapshot


def record_of(tile_hash: str, path: Path) -> Record:
    try:
        status = path.stat()
    except FileNotFoundError:
        return [tile_hash]
    return [tile_hash, status.st_size, status.st_mtime_ns]


def run_task(job: Job, first: int, known: list[Record | None]) -> list[tuple[int, Path, Record, bool]]:
    """For each tile from `first` on: its index, its path, its record, and whether it was done anew."""
    world = opened(job.world, job.hash, job.memory)
    results = []
    tiles = world.list_export_tiles(job.output, first_tile=first, tile_count=len(known), **job.options)
    for tile in tiles:
        path = job.path_of(tile.column, tile.row)
        stale = record_of(tile.hash, path) != known[tile.index - first]
        if stale:
            written = world.export_mesh(job.output, first_tile=tile.index, tile_count=1, **job.options)
            if not written.files:
                path.unlink(missing_ok=True)  # Its ground is gone.
        results.append((tile.index, path, record_of(tile.hash, path), stale))
    return results


def art_of(world: karst.Snapshot, job: Job) -> Iterator[Record]:
    """The files beside each texture and model, since those bring others of their folder with them."""
    start = Path(job.options.get("textures") or job.world.parent)
    users: list[Any] = [*world.materials(), *world.plant_kinds()]
    named = [
        value for each in users for key, value in {**each}.items()
        if value and (key in ("texture", "model") or key.endswith("_map"))
    ]
    for folder in sorted({(start / name).parent.resolve() for name in named}):
        for path in sorted(folder.glob("*")):
            is_tile = folder == job.output.parent and path.name.startswith(f"{job.output.stem}_x")
            if path.suffix.lower() in ART and not is_tile:
                yield record_of(str(path), path)


def read_records(path: Path, settings: str) -> dict[str, Record]:
    """A list that is absent, damaged or for other settings only means that all is done again."""
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        return dict(stored["tiles"]) if stored["settings"] == settings else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def write_records(path: Path, settings: str, records: dict[str, Record]) -> None:
    unfinished = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    unfinished.write_text(json.dumps({"settings": settings, "tiles": records}), encoding="utf-8")
    unfinished.replace(path)


def export(
    world: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    tile: float,
    client: Client | None = None,
    memory: int = 384 << 20,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> Report:
    """Writes those files of `export_mesh(output, tile=tile, **options)` that are not current.

    `memory` caps the world in each process. `progress` gets the tiles that are done, and their number.
    """
    source, target = Path(world).resolve(), Path(output).resolve()
    if options.get("textures"):
        options["textures"] = Path(options["textures"]).resolve()
    snapshot = karst.open(source, memory=memory, history=False, context=karst.context()).snapshot()
    job = Job(source, snapshot.hash(), memory, target, {"max_bytes": NO_LIMIT, **options, "tile": tile})
    total = snapshot.list_export_tiles(target, tile_count=1, **job.options)[0].total
    target.parent.mkdir(parents=True, exist_ok=True)

    described = [karst.version, total, sorted(job.options.items()), list(art_of(snapshot, job))]
    settings = hashlib.sha256(repr(described).encode()).hexdigest()
    listing = target.with_name(f"{target.name}.tiles.json")
    records = read_records(listing, settings)

    # Neighbours in a row share their pages, so a task takes a run of them.
    length = -(-total // TASKS)
    report, done = Report(), 0
    executor = client.get_executor(pure=False) if client else concurrent.futures.ThreadPoolExecutor(1)
    futures = [
        executor.submit(run_task, job, first, [records.get(str(i)) for i in range(first, total)[:length]])
        for first in range(0, total, length)
    ]
    try:
        for future in concurrent.futures.as_completed(futures):
            results = future.result()
            for index, path, record, anew in results:
                records[str(index)] = record
                if len(record) > 1:
                    (report.written if anew else report.kept).append(path)
            if any(anew for *_, anew in results):
                write_records(listing, settings, records)
            done += len(results)
            if progress:
                progress(done, total)
    finally:
        for future in futures:
            future.cancel()
        executor.shutdown()
        opened.cache_clear()
    report.written.sort()
    report.kept.sort()
    return report

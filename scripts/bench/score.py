"""Time `malrisk score` on unpacked reports beside orjson merely parsing them in two processes.

Usage: score.py MALRISK REPORTS
REPORTS is a folder of .json or .json.gz reports; they are unpacked to a temporary folder first.
"""

import gzip
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import orjson

ROUNDS = 7


def parse(path: Path) -> None:
    orjson.loads(path.read_bytes())


def time_orjson(paths: list[Path]) -> float:
    """Largest first, as malrisk does. The interpreter's own start is not counted."""
    started = time.perf_counter()
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(parse, paths))
    return time.perf_counter() - started


def time_malrisk(binary: str, path: Path) -> tuple[float, float]:
    """Return seconds and peak megabytes, start-up included."""
    started = time.perf_counter()
    process = subprocess.Popen([binary, "score", "--format", "ndjson", str(path)], stdout=subprocess.DEVNULL,
                               env={**os.environ, "GOMAXPROCS": "2"})
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit("malrisk failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def unpack(source: Path, target: Path) -> list[Path]:
    for number, path in enumerate(sorted(source.rglob("*.json*"))):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as packed:
            with open(target / f"{number}.json", "wb") as plain:
                shutil.copyfileobj(packed, plain)
    return sorted(target.iterdir(), key=lambda path: -path.stat().st_size)


def main(binary: str, reports: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = unpack(Path(reports), Path(folder))
        rounds = [(time_orjson(paths), *time_malrisk(binary, Path(folder))) for _ in range(ROUNDS)]
        theirs, ours, memory = (statistics.median(column) for column in zip(*rounds))
        middle = paths[len(paths) // 2]
        small = statistics.median(time_malrisk(binary, middle)[0] for _ in range(3 * ROUNDS))
        print(f"{len(paths)} reports, {sum(path.stat().st_size for path in paths) / 1e6:.0f} MB, median of {ROUNDS} rounds")
        print(f"orjson, parsing only  {theirs:.3f} s")
        print(f"malrisk score         {ours:.3f} s, {memory:.0f} MB: {theirs / ours:.1f} times as fast")
        print(f"one {middle.stat().st_size / 1e3:.0f} KB report      {1000 * small:.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])

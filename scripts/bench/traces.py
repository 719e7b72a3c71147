"""Labelled traces: the corpus's own, and as many variations of them as a benchmark needs."""

import gzip
import random
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import orjson

Record = dict[str, Any]
# A variation of ordered calls is made of this many, which keeps 51,300 of them to a few hundred MB.
EVENTS = 500


def read(path: Path) -> list[Record]:
    with gzip.open(path) as lines:
        return [orjson.loads(line) for line in lines]


def write(path: Path, records: Iterable[Record]) -> Path:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(record) + b"\n" for record in records)
    return path


def varied(traces: list[Record], count: int, seed: int = 0) -> Iterator[Record]:
    """Yield traces that each lack a tenth of one's different calls, and have a stretch of another's."""
    rng = random.Random(seed)
    sources = [(trace, [name for name, _ in islice(groupby(trace.get("calls") or trace["counts"]), EVENTS)]) for trace in traces]
    for serial in range(count):
        (trace, names), (_, donor) = rng.choices(sources, k=2)
        lost = {name for name in dict.fromkeys(names) if rng.random() < 0.1}
        kept = [name for name in names if name not in lost]
        at, start = rng.randint(0, len(kept)), rng.randrange(len(donor) or 1)
        kept[at:at] = donor[start : start + (10 if "calls" in trace else 3)]
        behavior = {"calls": kept} if "calls" in trace else {"counts": {name: trace["counts"].get(name, 1) for name in kept}}
        yield {"id": f"{seed}-{serial}", "label": trace["label"], **behavior}

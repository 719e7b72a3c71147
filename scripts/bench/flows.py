"""Flows to windows: the connector beside a script, and the traffic job and command on ten times their input.

The script reads doc values in two processes, sums the six features for each host and window, and
indexes them. Unlike malrisk it keeps no peers or ports, and judges nothing.
"""

import multiprocessing
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import flows_data
from engine import connect, load, own_prefix
from harness import Bench, Cost, Row, medians, tenfold, timed_call, versus
from opensearchpy import helpers

FLOWS = 1_000_000
HOUR, WINDOW = 3_600_000, 600_000
FIELDS = ["source.ip", "destination.port", "network.transport", "network.bytes", "network.packets"]
FEATURES = ["dns", "mail", "udp_kb", "tcp_kb", "https_bytes", "frame_rate"]
PROCESSES = 2

Windows = dict[tuple[str, int], list[float]]


def sum_slice(url: str, index: str, running_totals: bool, part: int) -> Windows:
    windows: Windows = defaultdict(lambda: [0.0] * len(FEATURES))
    counted: dict[tuple[str, str], tuple[int, int]] = {}
    dates, others = (["@timestamp", "event.start"], [*FIELDS, "flow.id"]) if running_totals else (["@timestamp"], FIELDS)
    search = {
        # Slicing by port keeps a flow's reports together.
        "slice": {"field": "source.port", "id": part, "max": PROCESSES},
        "stored_fields": "_none_",
        "docvalue_fields": [{"field": field, "format": "epoch_millis"} for field in dates] + others,
    }
    for hit in helpers.scan(connect(url), index=index, query=search, size=10_000):
        flow = hit["fields"]
        port, size, packets, opened = flow["destination.port"][0], flow["network.bytes"][0], flow["network.packets"][0], True
        if running_totals:
            key = flow["flow.id"][0], flow["event.start"][0]
            before = counted.get(key)
            if before is None or before[0] < size:
                counted[key] = size, packets
            if before:
                size, packets, opened = max(0, size - before[0]), max(0, packets - before[1]), False
        sums = windows[flow["source.ip"][0], int(flow["@timestamp"][0]) // WINDOW * WINDOW]
        if port == 443:
            sums[4] += size
        elif port == 53:
            sums[0] += opened
        elif port in (25, 465, 587):
            sums[1] += opened
        sums[2 if flow["network.transport"][0] == "udp" else 3] += size / 1000
        sums[5] += packets / 600
    return dict(windows)


def script(url: str, index: str, running_totals: bool, target: str) -> None:
    with multiprocessing.get_context("fork").Pool(PROCESSES) as pool:
        windows, *others = pool.map(partial(sum_slice, url, index, running_totals), range(PROCESSES))
    for other in others:
        for key, sums in other.items():
            windows[key] = [a + b for a, b in zip(sums, windows[key])] if key in windows else sums
    client = connect(url)
    documents = (
        {"_index": target, "_id": f"{start}-{host}", "_source": {"@timestamp": start, "source": {"ip": host}, **dict(zip(FEATURES, sums))}}
        for (host, start), sums in windows.items()
    )
    helpers.bulk(client, documents, chunk_size=5_000)
    client.indices.refresh(index=target)


def by_script(bench: Bench, index: str, running_totals: bool, counts: set[int]) -> Cost:
    client = connect(bench.engine)
    with own_prefix(client) as prefix:
        client.indices.create(index=f"{prefix}-windows")
        cost = timed_call(lambda: script(bench.engine, index, running_totals, f"{prefix}-windows"))
        counts.add(client.count(index=f"{prefix}-windows")["count"])
    return cost


def by_connector(bench: Bench, indices: str, counts: set[int]) -> Cost:
    """Time a whole `run --once`, with its other jobs. Neither side is timed creating its indices."""
    client = connect(bench.engine)
    with own_prefix(client) as prefix:
        client.indices.create(index=f"{prefix}-nothing")
        settings = {"elasticsearch.url": bench.engine, "index.prefix": prefix}
        bench.run("run", "--once", settings=settings | {"events.indices": f"{prefix}-nothing"})
        cost = bench.run("run", "--once", settings=settings | {"events.indices": indices})
        counts.add(client.count(index=f"{prefix}-traffic")["count"])
    return cost


def race(bench: Bench, sensor: str, index: str) -> Row:
    counts: set[int] = set()
    # The first round is for the engine's JIT compiler.
    ours, theirs = medians(partial(by_connector, bench, index, counts), partial(by_script, bench, index, sensor == "Packetbeat", counts), warm_up=1)
    if len(counts) != 1:
        raise SystemExit(f"the numbers of windows differ: {counts}")
    return versus(f"Connector, a million {sensor} flows to {counts.pop():,} indexed windows", ours, "`scan`, doc values, orjson, `bulk`", theirs, 3)


def write(path: Path, documents: Iterator[bytes]) -> Path:
    with path.open("wb") as file:
        file.writelines(document + b"\n" for document in documents)
    return path


def lines(path: Path, count: int) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from (line[:-1] for line in islice(file, count))


def from_file(bench: Bench, path: Path, split: int) -> Cost:
    until = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(split // 1000))
    return bench.run("traffic", "--baseline-until", until, "--format", "ndjson", path)


def rows(bench: Bench) -> Iterator[Row]:
    # The flows are yesterday's: Zeek's from 08:00 and Packetbeat's from 10:00, for two hours each.
    start = (int(time.time()) // 86_400 - 1) * 24 * HOUR + 8 * HOUR
    files = {
        "Zeek": write(bench.scratch / "zeek.ndjson", flows_data.zeek(FLOWS, start)),
        "Packetbeat": write(bench.scratch / "packetbeat.ndjson", flows_data.packetbeat(FLOWS, start + 2 * HOUR)),
    }
    client = connect(bench.engine)
    with own_prefix(client) as prefix:
        for sensor, path in files.items():
            load(client, f"{prefix}-all-{sensor.lower()}", flows_data.MAPPINGS, lines(path, FLOWS))
            load(client, f"{prefix}-tenth", flows_data.MAPPINGS, lines(path, FLOWS // 10))
        for sensor in files:
            yield race(bench, sensor, f"{prefix}-all-{sensor.lower()}")
        small, large = medians(*(partial(by_connector, bench, f"{prefix}-{name}", set()) for name in ("tenth", "all-*")))
        yield tenfold("Traffic job, two million flows", small, large, streaming=True)
    tenth = write(bench.scratch / "tenth.ndjson", lines(files["Zeek"], FLOWS // 10))
    small, large = medians(*(partial(from_file, bench, path, start) for path in (tenth, files["Zeek"])))
    yield tenfold("`traffic`, a million flows in a file", small, large, streaming=False)

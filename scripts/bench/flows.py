"""Time flows from the engine to indexed windows: malrisk beside a Python script.

The script reads doc values through a scroll, parses with orjson, sums the six features per host
and window, and bulk-indexes them. It judges nothing. Load the index with flows_load.py first.
"""

import argparse
import http.client
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from typing import Any
from urllib.parse import urlsplit

import orjson

WINDOW = 600_000
FIELDS = ["source.ip", "destination.port", "network.transport", "network.bytes", "network.packets"]
FEATURES = ["dns", "mail", "udp_kb", "tcp_kb", "https_bytes", "frame_rate"]


def call(url: str, method: str, path: str, body: bytes | None = None) -> Any:
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=600)
    connection.request(method, path, body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    content = response.read()
    if response.status >= 300:
        raise SystemExit(f"{method} {path}: {content[:300]!r}")
    return orjson.loads(content)


def script(url: str, index: str, target: str) -> None:
    windows: dict[tuple[str, int], list[float]] = defaultdict(lambda: [0.0] * len(FEATURES))
    fields = [{"field": "@timestamp", "format": "epoch_millis"}, *FIELDS]
    search = {"size": 10_000, "sort": ["_doc"], "stored_fields": "_none_", "docvalue_fields": fields}
    page = call(url, "POST", f"/{index}/_search?scroll=1m", orjson.dumps(search))
    while hits := page["hits"]["hits"]:
        for hit in hits:
            flow = hit["fields"]
            port, size = flow["destination.port"][0], flow["network.bytes"][0]
            sums = windows[flow["source.ip"][0], int(flow["@timestamp"][0]) // WINDOW * WINDOW]
            if port == 53:
                sums[0] += 1
            elif port in (25, 465, 587):
                sums[1] += 1
            elif port == 443:
                sums[4] += size
            sums[2 if flow["network.transport"][0] == "udp" else 3] += size / 1000
            sums[5] += flow["network.packets"][0] / 600
        page = call(url, "POST", "/_search/scroll", orjson.dumps({"scroll": "1m", "scroll_id": page["_scroll_id"]}))
    lines = []
    for (host, start), sums in windows.items():
        lines.append(orjson.dumps({"index": {"_id": f"{start}-{host}"}}))
        lines.append(orjson.dumps({"@timestamp": start, "source": {"ip": host}, **dict(zip(FEATURES, sums))}))
    for first in range(0, len(lines), 10_000):
        call(url, "POST", f"/{target}/_bulk?filter_path=errors", b"\n".join(lines[first : first + 10_000]) + b"\n")
    call(url, "POST", f"/{target}/_refresh")


def timed(command: list[str], environment: dict[str, str]) -> tuple[float, float]:
    """Return the seconds and the peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | environment, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("index")
    parser.add_argument("--malrisk", default="malrisk")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--warm-up", type=int, default=2, help="untimed rounds, for the engine's JIT compiler")
    parser.add_argument("--script-into", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.script_into:
        script(args.url, args.index, args.script_into)
        return

    prefix = f"flowbench{os.getpid()}"
    settings = {"MALRISK_ELASTICSEARCH_URL": args.url, "MALRISK_EVENTS_INDICES": args.index, "MALRISK_INDEX_PREFIX": prefix}
    commands = {
        "python": [sys.executable, __file__, args.url, args.index, "--script-into", f"{prefix}-python"],
        "malrisk": [args.malrisk, "run", "--once"],
    }
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(args.warm_up + args.rounds):
        # Neither side is timed creating its indices.
        call(args.url, "PUT", f"/{prefix}-python")
        timed(commands["malrisk"], settings | {"MALRISK_EVENTS_INDICES": f"{prefix}-python"})
        for name, command in commands.items():
            results[name].append(timed(command, settings))
        counts = [call(args.url, "GET", f"/{prefix}-{name}/_count")["count"] for name in ("python", "traffic")]
        if counts[0] != counts[1]:
            raise SystemExit(f"the numbers of windows differ: {counts}")
        for index in call(args.url, "GET", f"/{prefix}-*/_alias"):
            call(args.url, "DELETE", f"/{index}")
    for template in call(args.url, "GET", f"/_index_template/{prefix}-*")["index_templates"]:
        call(args.url, "DELETE", f"/_index_template/{template['name']}")

    results = {name: runs[args.warm_up :] for name, runs in results.items()}
    medians = {name: statistics.median(seconds for seconds, _ in runs) for name, runs in results.items()}
    for name, runs in results.items():
        print(f"{name:8} {medians[name]:6.2f} s {max(peak for _, peak in runs):5.0f} MB {counts[0]} windows")
    print(f"malrisk is {medians['python'] / medians['malrisk']:.1f} times as fast")


if __name__ == "__main__":
    main()

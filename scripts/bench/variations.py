"""Any number of sandbox reports, each a different variation of one in the corpus."""

import gzip
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

# This leaves out eight reports that are most of the corpus's bytes. A sandbox would index their calls apart.
LARGEST = 12_000_000
WEEK = 7 * 86_400
HASH = re.compile(rb'(?<=")[0-9a-f]{32,64}(?=")')
HEX = b"0123456789abcdef"
Report = dict[str, Any]


def unpacked(corpus: Path) -> Iterator[bytes]:
    for path in sorted((corpus / "reports").rglob("*.json*")):
        yield gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def originals(corpus: Path) -> list[Report]:
    reports = (orjson.loads(text) for text in unpacked(corpus) if len(text) <= LARGEST)
    return [report for report in reports if "info" in report and "file" in report.get("target", {})]


def slim(report: Report) -> Report:
    """Return the report without the bulk that no digest keeps, so that many are quick to make."""
    kept = {name: report[name] for name in ("info", "target", "virustotal", "network", "detections", "ttps") if name in report}
    behavior = report.get("behavior", {})
    processes = [{"calls": process.get("calls", [])[:300]} for process in behavior.get("processes", [])[:3]]
    return kept | {
        "signatures": [signature | {"marks": signature.get("marks", [])[:1], "data": []} for signature in report.get("signatures", [])],
        "dropped": [{key: file.get(key) for key in ("name", "size", "md5", "sha256")} for file in report.get("dropped", [])[:200]],
        "behavior": {"processes": processes, "apistats": behavior.get("apistats", {}), "summary": behavior.get("summary", {})},
    }


def thinned(value: Any, rng: random.Random) -> Any:
    """Return a list or an object without a tenth of its entries."""
    if isinstance(value, dict):
        return {key: entry for key, entry in value.items() if rng.random() > 0.1}
    return [entry for entry in value if rng.random() > 0.1] if isinstance(value, list) else value


def variation(report: Report, task: int, started: float, rng: random.Random) -> bytes:
    """Return the report with its own task, time, names and hashes, and other signatures, labels, calls and contacts."""
    behavior, scans = dict(report.get("behavior", {})), dict(report.get("virustotal") or {})
    behavior["processes"] = [process | {"calls": thinned(process.get("calls", []), rng)} for process in behavior.get("processes", [])]
    for name in "summary", "apistats":
        if isinstance(behavior.get(name), dict):
            behavior[name] = {key: thinned(entries, rng) for key, entries in behavior[name].items()}
    if "scans" in scans:
        scans["scans"] = thinned(scans["scans"], rng)
    network = {key: thinned(entries, rng) for key, entries in (report.get("network") or {}).items()}
    if network.get("domains"):
        network["domains"].append({"domain": f"c{rng.randrange(task // 10 + 1)}.example"})
    text = orjson.dumps(report | {
        "info": report["info"] | {"id": task, "started": started, "ended": started + 120},
        "signatures": thinned(report.get("signatures", []), rng), "virustotal": scans, "behavior": behavior, "network": network,
    })
    digits = bytes.maketrans(HEX, bytes(rng.sample(HEX, 16)))
    text = HASH.sub(lambda found: found[0].translate(digits), text)
    file = str(report["target"]["file"].get("name", "")).encode()
    return text.replace(file, b"%x.exe" % rng.getrandbits(48)) if re.fullmatch(rb"[\w.-]{12,}", file) else text


def variations(reports: list[Report], tasks: range, weeks: int) -> Iterator[bytes]:
    """Yield analyses in order of time, spread over the last weeks."""
    rng, first = random.Random(tasks.start), time.time() - weeks * WEEK - 3_600
    for number, task in enumerate(tasks):
        yield variation(rng.choice(reports), task, round(first + weeks * WEEK * number / len(tasks)), rng)

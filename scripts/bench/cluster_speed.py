"""Time `malrisk cluster` beside RapidFuzz with FasterPAM, and beside scikit-learn's DBSCAN.

usage: cluster_speed.py MALRISK TRACES.ndjson.gz SAMPLES [--alone]

The input is generated: TRACES mutated and spliced, and reports of campaigns that share servers.
Times are for clustering, without reading the input; a quick run is the best of three. --alone leaves
out the peers, which hold a full distance matrix. Needs rapidfuzz, kmedoids and scikit-learn.
"""

import gzip
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import kmedoids
import numpy as np
from rapidfuzz.distance import Indel, Levenshtein
from rapidfuzz.process import cdist
from scipy.sparse import csr_matrix
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import MultiLabelBinarizer

K, EVENTS, EPS = 64, 500, 0.5
Record = dict[str, Any]
Labels = Sequence[Hashable]


def traces(path: str, count: int) -> Iterator[Record]:
    rng = random.Random(1)
    with gzip.open(path) as lines:
        sources = [
            (row["label"], [call for call, _ in itertools.islice(itertools.groupby(row["calls"]), EVENTS)])
            for row in map(json.loads, lines)
        ]
    for serial in range(count):
        label, calls = rng.choice(sources)
        dropped = {name for name in sorted(set(calls)) if rng.random() < 0.1}
        calls = [name for name in calls if name not in dropped]
        donor = rng.choice(sources)[1]
        at, start = rng.randint(0, len(calls)), rng.randrange(len(donor))
        calls[at:at] = donor[start : start + 10]
        yield {"id": str(serial), "label": label, "calls": calls[:EVENTS]}


def reports(count: int) -> Iterator[Record]:
    rng = random.Random(2)
    for serial in range(count):
        campaign = count + serial if serial % 4 == 0 else int((count / 20) ** rng.random())
        servers = [f"s{i}.c{campaign}.example" for i in range(4 + campaign % 20) if rng.random() < 0.85]
        own = [f"r{i}.s{serial}.example" for i in range(rng.randint(1, 3))]
        yield {
            "info": {"id": serial, "version": "2.0.7"},
            "target": {"category": "url", "url": str(serial)},
            "network": {"domains": [{"domain": name} for name in servers + own]},
        }


def run_malrisk(malrisk: str, path: Path, flags: list[str]) -> tuple[float, Labels]:
    command = [malrisk, "cluster", str(path), *flags, "--format", "json", "--log-level", "debug"]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"MALRISK_LOG_FORMAT": "json"})
    seconds = next(line["seconds"] for line in map(json.loads, done.stderr.splitlines()) if line["msg"] == "clustered")
    return seconds, [row["cluster"] for row in sorted(json.loads(done.stdout), key=lambda row: int(row["id"]))]


def run_rapidfuzz(sequences: list[str], scorer: Callable[..., float]) -> tuple[float, Labels]:
    start = time.perf_counter()
    matrix = cdist(sequences, sequences, scorer=scorer, workers=-1, dtype=np.float32)
    labels = kmedoids.fasterpam(matrix, K, random_state=0).labels
    return time.perf_counter() - start, list(labels)


def run_sklearn(sets: list[list[str]]) -> tuple[float, Labels]:
    """Give DBSCAN a sparse graph: its own Jaccard metric needs dense input and is far slower."""
    start = time.perf_counter()
    members = MultiLabelBinarizer(sparse_output=True).fit_transform(sets)
    shared, sizes = (members @ members.T).tocoo(), np.diff(members.indptr)
    union = sizes[shared.row] + sizes[shared.col] - shared.data
    distances = (union - shared.data) / union
    near = distances <= EPS
    graph = csr_matrix((distances[near], (shared.row[near], shared.col[near])), shape=shared.shape)
    labels = DBSCAN(eps=EPS, min_samples=1, metric="precomputed").fit(graph).labels_
    return time.perf_counter() - start, list(labels)


def purity(truth: Labels, clusters: Labels) -> float:
    best: dict[Hashable, int] = {}
    for (cluster, _), count in Counter(zip(clusters, truth)).most_common():
        best.setdefault(cluster, count)
    return sum(best.values()) / len(truth)


def report(name: str, run: Callable[[], tuple[float, Labels]], measure: str, quality: Callable[[Labels], float]) -> None:
    seconds, labels = run()
    if seconds < 3:
        seconds = min(seconds, run()[0], run()[0])
    print(f"{name:48} {seconds:8.3f} s  {measure} {quality(labels):.3f}", flush=True)


def write(path: Path, records: list[Record]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def compare_behavior(malrisk: str, path: Path, rows: list[Record], alone: bool) -> None:
    quality = partial(purity, [row["label"] for row in rows])
    report("malrisk, behavior", partial(run_malrisk, malrisk, write(path, rows), ["--k", str(K)]), "purity", quality)
    if alone:
        return
    # Commoner calls get lower codes, since RapidFuzz is fastest on one-byte characters.
    ranked = Counter(call for row in rows for call in row["calls"]).most_common()
    codes = {name: chr(code) for code, (name, _) in enumerate(ranked)}
    whole = ["".join(codes[call] for call in row["calls"]) for row in rows]
    firsts = ["".join(dict.fromkeys(sequence)) for sequence in whole]
    for name, sequences, scorer in [
        ("RapidFuzz Indel on first occurrences, FasterPAM", firsts, Indel.normalized_distance),
        ("RapidFuzz Levenshtein, FasterPAM", whole, Levenshtein.normalized_distance),
    ]:
        report(name, partial(run_rapidfuzz, sequences, scorer), "purity", quality)


def compare_network(malrisk: str, path: Path, rows: list[Record], alone: bool) -> None:
    ours = partial(run_malrisk, malrisk, write(path, rows), ["--by", "network"])
    agreement = partial(adjusted_rand_score, ours()[1])
    report("malrisk, network", ours, "agreement", agreement)
    if not alone:
        sets = [[entry["domain"] for entry in row["network"]["domains"]] for row in rows]
        report("scikit-learn DBSCAN on a sparse graph", partial(run_sklearn, sets), "agreement", agreement)


def main(malrisk: str, source: str, count: str, *flags: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, alone = Path(folder, "input.ndjson"), "--alone" in flags
        compare_behavior(malrisk, path, list(traces(source, int(count))), alone)
        compare_network(malrisk, path, list(reports(int(count))), alone)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Both clusterings beside RapidFuzz with FasterPAM and scikit-learn's DBSCAN; and `cluster` on ten times the input.

A race is timed from samples in memory to clusters. Ours is what the command logs.
"""

import math
import os
import random
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import kmedoids
import numpy as np
import orjson
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist
from scipy.sparse import csr_matrix
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import MultiLabelBinarizer

import traces
import twins
from harness import Bench, Cost, Row, medians, tenfold, versus
from traces import Record

K, EPS, SMALL, LARGE = 64, 0.5, 5_130, 51_300
Labels = Sequence[Hashable]
# The seconds that clustering took, and each sample's cluster.
Outcome = tuple[float, Labels]


def reports(count: int) -> Iterator[Record]:
    """Yield reports of a few huge campaigns that share servers, of many small ones, and a quarter like no other."""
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


def by_malrisk(bench: Bench, path: Path, ids: list[str], *flags: str) -> Outcome:
    command: list[str | Path] = [bench.malrisk, "cluster", path, *flags, "--format", "json", "--log-level", "debug"]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"MALRISK_LOG_FORMAT": "json"})
    seconds = next(line["seconds"] for line in map(orjson.loads, done.stderr.splitlines()) if line["msg"] == "clustered")
    clusters = {row["id"]: row["cluster"] for row in orjson.loads(done.stdout)}
    return seconds, [clusters[name] for name in ids]


def by_rapidfuzz(firsts: list[list[str]]) -> Outcome:
    """Do as malrisk does, which is far faster than a full matrix: find medoids in a sample, then the nearest to each.

    RapidFuzz has no weights, and without them its clusters are clearly less pure. So a call is repeated as often as it weighs.
    """
    started = time.perf_counter()
    # Commoner calls get lower codes, since RapidFuzz is fastest on one-byte characters.
    ranked = enumerate(Counter(chain.from_iterable(firsts)).most_common())
    codes = {name: chr(code) * max(1, round((0.5 + math.log(len(firsts) / count)) ** 1.5)) for code, (name, count) in ranked}
    sequences = ["".join(map(codes.__getitem__, names)) for names in firsts]
    distances = partial(cdist, scorer=Indel.normalized_distance, workers=-1, dtype=np.float32)
    sample = random.Random(0).sample(sequences, min(len(sequences), max(16 * K, len(sequences) // 16)))
    medoids = [sample[i] for i in kmedoids.fasterpam(distances(sample, sample), K, random_state=0).medoids]
    labels = distances(medoids, sequences).argmin(0)
    return time.perf_counter() - started, labels


def by_sklearn(sets: list[list[str]]) -> Outcome:
    """Give DBSCAN a sparse graph: its own Jaccard metric needs dense input and is far slower."""
    started = time.perf_counter()
    members = MultiLabelBinarizer(sparse_output=True).fit_transform(sets).astype(np.int16)
    shared, sizes = (members @ members.T).tocoo(), np.diff(members.indptr)
    union = sizes[shared.row] + sizes[shared.col] - shared.data
    distances = (union - shared.data) / union
    near = distances <= EPS
    graph = csr_matrix((distances[near], (shared.row[near], shared.col[near])), shape=shared.shape)
    labels = DBSCAN(eps=EPS, min_samples=1, metric="precomputed").fit(graph).labels_
    return time.perf_counter() - started, labels


def in_turn(*sides: Callable[[], Outcome]) -> list[tuple[Cost, Labels]]:
    """Return each side's median time, and its clusters."""
    clusters = {}

    def cost(side: Callable[[], Outcome]) -> Cost:
        seconds, clusters[side] = side()
        return Cost(seconds)

    return list(zip(medians(*(partial(cost, side) for side in sides)), clusters.values()))


def pure(truth: Labels, clusters: Labels) -> np.ndarray:
    """Tell for each sample whether it has its cluster's commonest label."""
    labels: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for cluster, label in zip(clusters, truth):
        labels[cluster][label] += 1
    commonest = {cluster: counts.most_common(1)[0][0] for cluster, counts in labels.items()}
    return np.array([commonest[cluster] == label for cluster, label in zip(clusters, truth)], float)


def race_by_behavior(bench: Bench, path: Path, samples: list[Record]) -> Row:
    (ours, our_clusters), (theirs, their_clusters) = in_turn(
        partial(by_malrisk, bench, path, [sample["id"] for sample in samples], "--k", str(K)),
        partial(by_rapidfuzz, [list(dict.fromkeys(sample["calls"])) for sample in samples]),
    )
    our_hits, their_hits = (pure([sample["label"] for sample in samples], clusters) for clusters in (our_clusters, their_clusters))
    qualities = f"purity {our_hits.mean():.3f}", f"{their_hits.mean():.3f}"
    row = versus(f"Cluster {len(samples):,} traces by behaviour, k = {K}", ours, "RapidFuzz and FasterPAM", theirs, twins.TARGET, qualities)
    return replace(row, met=row.met and not twins.clearly_lower(our_hits, their_hits))


def race_by_network(bench: Bench, path: Path, samples: list[Record]) -> Row:
    (ours, our_clusters), (theirs, their_clusters) = in_turn(
        partial(by_malrisk, bench, path, [sample["target"]["url"] for sample in samples], "--by", "network"),
        partial(by_sklearn, [[entry["domain"] for entry in sample["network"]["domains"]] for sample in samples]),
    )
    agreement = adjusted_rand_score(our_clusters, their_clusters)
    qualities = f"{len(set(our_clusters)):,} clusters", "the same" if agreement == 1 else f"agreement {agreement:.3f}"
    row = versus(f"Cluster {len(samples):,} reports by network", ours, "scikit-learn", theirs, twins.TARGET, qualities)
    return replace(row, met=row.met and agreement == 1)


def rows(bench: Bench) -> Iterator[Row]:
    varied = partial(traces.varied, traces.read(bench.corpus / "traces/malapi.ndjson.gz"))
    for by, generate, race in ("behavior", varied, race_by_behavior), ("network", reports, race_by_network):
        paths = []
        for count in SMALL, LARGE:
            samples = list(generate(count))
            paths.append(traces.write(bench.scratch / f"{count}.ndjson", samples))
            yield race(bench, paths[-1], samples)
        costs = medians(*(partial(bench.run, "cluster", "--by", by, "--format", "ndjson", path) for path in paths))
        yield tenfold(f"`cluster --by {by}`: {LARGE:,} samples", *costs, streaming=False)

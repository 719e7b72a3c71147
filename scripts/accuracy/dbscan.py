"""Check `malrisk cluster --by network` against scikit-learn's DBSCAN on the same indicator sets.

usage: dbscan.py MALRISK REPORTS...
"""

import json
import subprocess
import sys
from collections.abc import Hashable, Iterable

from sklearn.cluster import DBSCAN
from sklearn.preprocessing import MultiLabelBinarizer

SETTINGS = [(0.5, 1), (0.5, 2), (0.5, 3), (0.1, 2), (0.8, 2), (0.9, 3), (0.99, 4)]


def partition(labels: Iterable[tuple[int, Hashable]]) -> set[frozenset[int]]:
    groups: dict[Hashable, set[int]] = {}
    for point, label in labels:
        groups.setdefault(label, set()).add(point)
    return {frozenset(group) for group in groups.values()}


def agrees(malrisk: str, reports: list[str], eps: float, min_points: int) -> bool:
    flags = ["--by", "network", "--eps", str(eps), "--min-points", str(min_points), "--format", "json"]
    printed = subprocess.run([malrisk, "cluster", *flags, *reports], stdout=subprocess.PIPE, check=True).stdout
    # scikit-learn takes two empty sets for equal; malrisk links them with nothing.
    rows = [row for row in json.loads(printed) if row.get("indicators")]
    sets = MultiLabelBinarizer().fit_transform(row["indicators"] for row in rows).astype(bool)
    peer = DBSCAN(eps=eps, min_samples=min_points, metric="jaccard").fit(sets)
    ours = partition((i, row["cluster"]) for i, row in enumerate(rows) if row["role"] == "core")
    theirs = partition((i, peer.labels_[i]) for i in peer.core_sample_indices_)
    noise = [row["role"] == "noise" for row in rows]
    same = ours == theirs and noise == list(peer.labels_ < 0)
    print(f"eps {eps}, {min_points} points: {len(rows)} reports, {len(ours)} clusters, {sum(noise)} noise, same: {same}")
    return same


if __name__ == "__main__":
    results = [agrees(sys.argv[1], sys.argv[2:], *setting) for setting in SETTINGS]
    sys.exit(0 if all(results) else 1)

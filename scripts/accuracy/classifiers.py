"""Print scikit-learn's accuracy on sublinear TF-IDF of API names: five folds, five shuffles.

malrisk's side of the table is BenchmarkAccuracy in scoring/classify.
"""

import argparse
import gzip
import json
import warnings
from collections import Counter
from pathlib import Path

from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

TWINS = {
    "forest": RandomForestClassifier(200, random_state=0),
    "svm": LinearSVC(random_state=0),
    "mlp": MLPClassifier([128], learning_rate_init=0.005, max_iter=40, random_state=0),
}


def measure(path: Path) -> None:
    with gzip.open(path) as lines:
        traces = [json.loads(line) for line in lines]
    counts = DictVectorizer(sparse=False).fit_transform(Counter(t.get("calls", t.get("counts"))) for t in traces)
    features = TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray().astype("float32")
    labels, folds = [t["label"] for t in traces], RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0)
    means = [f"{name} {cross_val_score(twin, features, labels, cv=folds).mean():.4f}" for name, twin in TWINS.items()]
    print(path.name, *means, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", type=Path, nargs="+", help="gzipped files of labelled traces")
    warnings.simplefilter("ignore")
    for path in parser.parse_args().traces:
        measure(path)


if __name__ == "__main__":
    main()

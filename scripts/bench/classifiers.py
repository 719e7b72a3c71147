"""Each classifier's training beside its twin's, tested on a fifth of the real traces; and `classify` and `label` on ten times the input."""

import random
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

import traces
import twins
from harness import Bench, Cost, Row, medians, tenfold, versus
from twins import Guesser, Settings


class Rows:
    """Sparse rows, and the forms of them that the twins are fastest on. None is made while a twin is timed."""

    def __init__(self, stored: dict[str, Any]) -> None:
        index, value = twins.unpacked(stored["index"], np.int32), twins.unpacked(stored["value"], np.float32)
        starts, self.labels = np.array(stored["starts"], np.int32), np.array(stored["labels"])
        self.sparse = csr_matrix((value, index, starts), (len(self.labels), stored["columns"])).sorted_indices()
        self.doubles, self.dense = self.sparse.astype(np.float64), self.sparse.toarray(order="F")
        self.sequences = Sequences(index, value, starts)


class Sequences:
    """The rows without the stretches that only repeat a window of three tokens. Our CNN skips those too."""

    def __init__(self, index: np.ndarray, value: np.ndarray, starts: np.ndarray) -> None:
        row = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        windows = np.minimum(np.arange(len(index))[:, None] + np.arange(3), starts[row + 1, None] - 1)
        _, firsts = np.unique(np.ravel_multi_index((row, *index[windows].T), [len(starts)] + 3 * [index.max() + 1]), return_index=True)
        kept = np.flatnonzero(np.bincount(windows[firsts].ravel()))
        self.index, self.value, self.lengths = index[kept], value[kept], np.bincount(row[kept], minlength=len(starts) - 1)
        self.starts = np.cumsum(self.lengths) - self.lengths

    def padded(self, rows: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        steps = np.arange(max(self.lengths[rows].max(), 1) + 2)
        inside = steps < self.lengths[rows, None]
        at = np.where(inside, self.starts[rows, None] + steps, 0)
        return torch.from_numpy(self.index[at]), torch.from_numpy(self.value[at] * inside)

    def batches(self, size: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Return shuffled batches of roughly like length, to spare PyTorch much of the padding."""
        order = np.argsort(self.lengths * rng.lognormal(0, 0.3, len(self.lengths)))
        return [order[start : start + size] for start in rng.permutation(np.arange(0, len(order), size))]


def forest(train: Rows, test: Rows, task: Settings, seed: int) -> Guesser:
    return partial(twins.random_forest(task["forest"], len(train.labels), seed).fit(train.dense, train.labels).predict, test.dense)


def svm(train: Rows, test: Rows, _: Settings, seed: int) -> Guesser:
    # The same solver and stopping rule as ours, which is much faster than the defaults.
    machine = partial(LinearSVC, dual=True, tol=0.3, random_state=seed)
    if len(train.labels) < 10_000:  # threads would cost more than they save
        return partial(machine().fit(train.doubles, train.labels).predict, test.doubles)
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        planes = list(pool.map(lambda label: machine().fit(train.doubles, train.labels == label), np.unique(train.labels)))
    return lambda: np.argmax([plane.decision_function(test.doubles) for plane in planes], axis=0)


def mlp(train: Rows, test: Rows, task: Settings, seed: int) -> Guesser:
    # Its step size can't fall, so it gets our mean one.
    settings = task["network"]
    model = MLPClassifier(
        [settings["Hidden"]], batch_size=settings["Batch"], max_iter=settings["Epochs"], learning_rate_init=settings["Rate"] / 2, random_state=seed
    )
    return partial(model.fit(train.sparse, train.labels).predict, test.sparse)


class Convolution(torch.nn.Module):
    def __init__(self, tokens: int, classes: int, settings: Settings) -> None:
        super().__init__()
        self.embed = torch.nn.Embedding(tokens, 16)
        torch.nn.init.uniform_(self.embed.weight, -0.5, 0.5)
        self.filters = torch.nn.Conv1d(16, settings["Hidden"], 3)
        self.head = torch.nn.Sequential(torch.nn.ReLU(), torch.nn.Dropout(settings["Dropout"]), torch.nn.Linear(settings["Hidden"], classes))

    def forward(self, tokens: torch.Tensor, scales: torch.Tensor) -> torch.Tensor:
        vectors = (self.embed(tokens) * scales[..., None]).transpose(1, 2)
        return self.head(self.filters(vectors).max(2).values)


def cnn(train: Rows, test: Rows, task: Settings, seed: int) -> Guesser:
    torch.manual_seed(seed)
    settings, rng, labels = task["network"], np.random.default_rng(seed), torch.from_numpy(train.labels)
    network = Convolution(train.sparse.shape[1], int(labels.max()) + 1, settings)
    known = train.sequences
    batches = [batch for _ in range(settings["Epochs"]) for batch in known.batches(settings["Batch"], rng)]
    twins.descend(network, settings["Rate"], batches, lambda batch: torch.nn.functional.cross_entropy(network(*known.padded(batch)), labels[batch]))
    return torch.inference_mode()(lambda: network(*test.sequences.padded(np.arange(len(test.labels)))).argmax(1).numpy())


TWINS = [("forest", "scikit-learn", forest), ("SVM", "scikit-learn", svm), ("MLP", "scikit-learn", mlp), ("CNN", "PyTorch", cnn)]
ROUNDS = 3


def races(bench: Bench, source: str, size: int = 0) -> Iterator[Row]:
    """Race on a set of the corpus, whose training part is grown to a size by variations."""
    real = traces.read(bench.corpus / f"traces/{source}.ndjson.gz")
    train, test = train_test_split(real, test_size=0.2, random_state=0, stratify=[trace["label"] for trace in real])
    train += traces.varied(train, size - len(train))
    traces.write(bench.scratch / "train.ndjson", train)
    traces.write(bench.scratch / "test.ndjson", test)
    twins.run_ours("./scoring/classify", bench.scratch, ROUNDS)
    for name, library, twin in TWINS:
        task, ours = twins.load(bench.scratch / f"{twin.__name__}.json")
        known, unknown = Rows(task["train"]), Rows(task["test"])
        theirs = [twins.run_twin(partial(twin, known, unknown, task), seed) for seed in range(ROUNDS)]
        our_hits, their_hits = twins.hits(ours, unknown.labels), twins.hits(theirs, unknown.labels)
        row = versus(
            f"Train the {name} on {len(train):,} traces",
            Cost(twins.median(ours, "training")),
            library,
            Cost(twins.median(theirs, "training")),
            twins.TARGET,
            (f"accuracy {our_hits.mean():.3f}", f"{their_hits.mean():.3f}"),
        )
        yield replace(row, met=row.met and not twins.clearly_lower(our_hits, their_hits))


def command(bench: Bench, size: int) -> Cost:
    real = traces.read(bench.corpus / "traces/malapi.ndjson.gz")
    train = traces.write(bench.scratch / "train.ndjson", traces.varied(real, size))
    others = traces.write(bench.scratch / "test.ndjson", traces.varied(real, size // 5, seed=1))
    return bench.run("classify", "--format", "ndjson", "--train", train, others)


def scans(real: list[traces.Record], count: int) -> Iterator[traces.Record]:
    """Yield scans that each have most of one real file's labels, and a few of another's."""
    rng = random.Random(0)
    for _ in range(count):
        own, other = (scan["av_labels"] for scan in rng.choices(real, k=2))
        labels = dict(pair for pair in own if rng.random() < 0.8) | dict(rng.sample(other, min(3, len(other))))
        yield {"sha1": rng.randbytes(20).hex(), "av_labels": list(labels.items())}


def rows(bench: Bench) -> Iterator[Row]:
    warnings.simplefilter("ignore", ConvergenceWarning)
    yield from races(bench, "malapi")
    yield from races(bench, "mlran-type", 50_000)
    yield tenfold("`classify`: learn from 50,000 traces, label 10,000", command(bench, 5_000), command(bench, 50_000), streaming=False)
    real = traces.read(bench.corpus / "av-labels/avclass-samples.ndjson.gz")
    inputs = [traces.write(bench.scratch / f"{count}.ndjson", scans(real, count)) for count in (10_000, 100_000)]
    costs = medians(*(partial(bench.run, "label", "--format", "ndjson", path) for path in inputs))
    yield tenfold("`label`: 100,000 antivirus scans", *costs, streaming=False)

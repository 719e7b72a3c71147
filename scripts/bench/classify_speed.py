"""Time each classifier's training beside its scikit-learn or PyTorch twin.

Both sides get the same matrices, sizes and number of epochs, and are tested on the same fifth of
the traces. Only fitting is timed. Run it from the repository's root.
"""

import argparse
import base64
import gzip
import json
import random
import re
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_matrix
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

Trace = dict[str, Any]
Settings = dict[str, Any]
# Wall and processor seconds. On a busy machine only the second means much.
Cost = tuple[float, float]
# A twin's time to fit, and its guesses for the test rows.
Outcome = tuple[Cost, np.ndarray]


@dataclass
class Rows:
    starts: np.ndarray
    index: np.ndarray
    value: np.ndarray
    labels: np.ndarray
    columns: int

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "Rows":
        index = np.frombuffer(base64.b64decode(stored["index"]), np.int32).copy()
        value = np.frombuffer(base64.b64decode(stored["value"]), np.float32).copy()
        return cls(np.array(stored["starts"], np.int32), index, value, np.array(stored["labels"]), stored["columns"])

    def matrix(self) -> csr_matrix:
        return csr_matrix((self.value, self.index, self.starts), (len(self.labels), self.columns)).sorted_indices()


def variant(trace: Trace, names: list[str], number: int, rng: random.Random) -> Trace:
    """Return the trace without a tenth of its calls, and with three of other traces'."""
    own = sorted(set(trace.get("calls", trace.get("counts", []))))
    lost, added = {name for name in own if rng.random() < 0.1}, rng.sample(names, 3)
    changed: Trace = {"id": f"variant-{number}", "label": trace["label"]}
    if "counts" in trace:
        return changed | {"counts": dict.fromkeys(added, 1) | {k: n for k, n in trace["counts"].items() if k not in lost}}
    calls = [call for call in trace["calls"] if call not in lost]
    for name in added:
        calls.insert(rng.randint(0, len(calls)), name)
    return changed | {"calls": calls}


def write_split(traces_path: Path, size: int | None, work: Path) -> None:
    with gzip.open(traces_path) as lines:
        traces = [json.loads(line) for line in lines]
    train, test = train_test_split(traces, test_size=0.2, random_state=0, stratify=[t["label"] for t in traces])
    if size:
        for trace in train:
            if "calls" in trace:
                trace["calls"] = [call for call, _ in groupby(trace["calls"])][:2000]
        rng, names = random.Random(0), sorted({name for t in train for name in t.get("calls", t.get("counts"))})
        train += [variant(rng.choice(train), names, number, rng) for number in range(size - len(train))]
    for name, part in ("train", train), ("test", test):
        with (work / f"{name}.ndjson").open("w") as out:
            out.writelines(json.dumps(trace) + "\n" for trace in part)


def timed(fit: Callable[[], object]) -> Cost:
    """Return the mean of as many runs as start within a second."""
    runs, wall, processor = 0, time.perf_counter(), time.process_time()
    while time.perf_counter() - wall < 1:
        fit()
        runs += 1
    return (time.perf_counter() - wall) / runs, (time.process_time() - processor) / runs


def estimate(model: Any, train: Any, labels: np.ndarray, test: Any) -> Outcome:
    return timed(lambda: model.fit(train, labels)), model.predict(test)


def forest(train: Rows, test: Rows, settings: Settings) -> Outcome:
    # Dense columns are scikit-learn's faster input. Its bootstrap is no larger than the data.
    model = RandomForestClassifier(
        settings["Trees"], max_leaf_nodes=settings["MaxLeaves"], n_jobs=-1, random_state=0,
        max_samples=min(settings["Draws"], len(train.labels)),
    )
    return estimate(model, train.matrix().toarray(order="F"), train.labels, test.matrix())


def svm(train: Rows, test: Rows, _: Settings) -> Outcome:
    # The same solver and stopping rule as ours, which is much faster than the defaults.
    model = LinearSVC(dual=True, tol=0.3, random_state=0)
    return estimate(model, train.matrix().astype(np.float64), train.labels, test.matrix())


def mlp(train: Rows, test: Rows, settings: Settings) -> Outcome:
    # Its step size can't fall, so it gets our mean one.
    model = MLPClassifier(
        [settings["Hidden"]], batch_size=settings["Batch"], max_iter=settings["Epochs"],
        learning_rate_init=settings["Rate"] / 2, random_state=0,
    )
    return estimate(model, train.matrix(), train.labels, test.matrix())


class Convolution(torch.nn.Module):
    def __init__(self, tokens: int, classes: int, settings: Settings) -> None:
        super().__init__()
        self.embed = torch.nn.Embedding(tokens, 16)
        torch.nn.init.uniform_(self.embed.weight, -0.5, 0.5)
        self.filters = torch.nn.Conv1d(16, settings["Hidden"], 3)
        self.head = torch.nn.Sequential(
            torch.nn.ReLU(), torch.nn.Dropout(settings["Dropout"]), torch.nn.Linear(settings["Hidden"], classes)
        )

    def forward(self, tokens: torch.Tensor, scales: torch.Tensor) -> torch.Tensor:
        vectors = (self.embed(tokens) * scales[..., None]).transpose(1, 2)
        return self.head(self.filters(vectors).max(2).values)


def padded(rows: Rows, chosen: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    lengths = rows.starts[chosen + 1] - rows.starts[chosen]
    steps = np.arange(max(lengths.max(), 1) + 2)
    inside = steps < lengths[:, None]
    at = np.where(inside, rows.starts[chosen, None] + steps, 0)
    return torch.from_numpy(rows.index[at]), torch.from_numpy(rows.value[at] * inside)


def batches(rows: Rows, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Return shuffled batches of roughly like length, to spare PyTorch much of the padding."""
    lengths = np.diff(rows.starts)
    order = np.argsort(lengths * rng.lognormal(0, 0.3, len(lengths)))
    return [order[start : start + size] for start in rng.permutation(np.arange(0, len(order), size))]


def cnn(train: Rows, test: Rows, settings: Settings) -> Outcome:
    models: list[Convolution] = []

    def fit() -> None:
        torch.manual_seed(0)
        rng, model = np.random.default_rng(0), Convolution(train.columns, int(train.labels.max()) + 1, settings)
        steps = [batch for _ in range(settings["Epochs"]) for batch in batches(train, settings["Batch"], rng)]
        adam = torch.optim.Adam(model.parameters(), settings["Rate"], fused=True)
        decay = torch.optim.lr_scheduler.LinearLR(adam, 1, 0, len(steps))
        for batch in steps:
            adam.zero_grad()
            torch.nn.functional.cross_entropy(model(*padded(train, batch)), torch.from_numpy(train.labels[batch])).backward()
            adam.step()
            decay.step()
        models.append(model.eval())

    torch.optim.Adam([torch.zeros(1, requires_grad=True)], fused=True)  # its slow imports are not timed
    seconds = timed(fit)
    with torch.no_grad():
        return seconds, models[-1](*padded(test, np.arange(len(test.labels)))).argmax(1).numpy()


TWINS = {"forest": forest, "svm": svm, "mlp": mlp, "cnn": cnn}


def compare(names: list[str], work: Path) -> None:
    command = ["go", "test", "./scoring/classify", "-run", "^$", "-bench", f"Fit/({'|'.join(names)})", "-split", str(work)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    pattern = r"BenchmarkFit/([a-z]+)\S*\s+\d+\s+(\S+) ns/op\s+(\S+) accuracy\s+(\S+) cpu-s"
    for name, nanoseconds, accuracy, our_cpu in re.findall(pattern, output):
        task = json.loads((work / f"{name}.json").read_text())
        test, ours = Rows.load(task["test"]), float(nanoseconds) / 1e9
        (theirs, their_cpu), guesses = TWINS[name](Rows.load(task["train"]), test, task["settings"][name != "forest"])
        print(
            f"{name:6} malrisk {ours:8.4f} s, accuracy {float(accuracy):.3f}   "
            f"twin {theirs:8.4f} s, accuracy {np.mean(guesses == test.labels):.3f}   ratio {theirs / ours:.1f}   "
            f"processor {our_cpu} s against {their_cpu:.4f} s, ratio {their_cpu / float(our_cpu):.1f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", type=Path, help="a gzipped file of labelled traces")
    parser.add_argument("--size", type=int, help="grow the training part to this many traces by varying them")
    parser.add_argument("--only", nargs="+", choices=TWINS, default=list(TWINS))
    parser.add_argument("--write", type=Path, help="only write train.ndjson and test.ndjson into this folder")
    args = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    with tempfile.TemporaryDirectory() as scratch:
        write_split(args.traces, args.size, args.write or Path(scratch))
        if not args.write:
            compare(args.only, Path(scratch))


if __name__ == "__main__":
    main()

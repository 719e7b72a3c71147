"""Time the LSTM encoder-decoder beside the same network in PyTorch. Run it from the repository's root.

Both sides get random rows of the same shape in sequences of 16, and train for one epoch in batches
of 48. PyTorch gets the best of one thread and all, and of three batch sizes for inference.
"""

import os
import re
import subprocess
import time
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

LENGTH, HIDDEN, TOKENS, EMBEDDING, BATCH, UNKNOWN = 16, 32, 64, 8, 48, 0.15


class Network(nn.Module):
    def __init__(self, values: int) -> None:
        super().__init__()
        self.embeddings = nn.ModuleList(nn.Embedding(TOKENS, EMBEDDING) for _ in range(2))
        self.encoder, self.decoder = (nn.LSTM(2 * EMBEDDING + values, HIDDEN, batch_first=True) for _ in range(2))
        self.output = nn.Linear(HIDDEN, 2)

    def forward(self, values: Tensor, tokens: Tensor) -> Tensor:
        inputs = torch.cat([embedding(tokens[..., e]) for e, embedding in enumerate(self.embeddings)] + [values], -1)
        _, state = self.encoder(inputs.flip(1))
        return self.output(self.decoder(inputs, state)[0])


def train(values: Tensor, tokens: Tensor, labels: Tensor) -> Network:
    network = Network(values.shape[-1])
    optimiser = torch.optim.Adam(network.parameters(), 0.01, fused=True)
    for batch in torch.randperm(len(values)).split(BATCH):
        seen = tokens[batch] * (torch.rand(len(batch), LENGTH, 2) >= UNKNOWN)
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(values[batch], seen).flatten(0, 1), labels[batch].flatten()).backward()
        optimiser.step()
    return network


@torch.inference_mode()
def predict(network: Network, values: Tensor, tokens: Tensor, batch: int) -> Tensor:
    return torch.cat([network(v, t).softmax(-1)[..., 1] for v, t in zip(values.split(batch), tokens.split(batch))])


def fastest(runs: list[Callable[[], object]]) -> float:
    """Return the best of three times of each run, on one thread and on all."""
    times = []
    for threads in 1, os.cpu_count() or 1:
        torch.set_num_threads(threads)
        for run in runs * 3:
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
    return min(times)


def ours() -> dict[tuple[str, int, int], float]:
    command = ["go", "test", "-run", "^$", "-bench", ".", "-benchtime", "0.3s", "-count", "3", "./scoring/ml/lstm"]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    times: dict[tuple[str, int, int], float] = {}
    for task, rows, columns, nanoseconds in re.findall(r"Benchmark(\w+)/(\d+)x(\d+)\S*\s+\d+\s+(\d+) ns", printed):
        key = task, int(rows), int(columns)
        times[key] = min(times.get(key, float("inf")), int(nanoseconds) / 1e9)
    return times


def main() -> None:
    print(f"| Task | Rows × values | malrisk, rows/s | PyTorch {torch.__version__} | Ratio |\n|---|---|---|---|---|")
    for (task, rows, columns), seconds in ours().items():
        values = torch.rand(rows // LENGTH, LENGTH, columns) * 2 - 1
        tokens, labels = torch.randint(TOKENS, (len(values), LENGTH, 2)), (values[..., 0] >= 0).long()
        runs: list[Callable[[], object]] = [partial(train, values, tokens, labels)]
        if task == "Predict":
            runs = [partial(predict, Network(columns).eval(), values, tokens, batch) for batch in (96, 480, 2400)]
        theirs = fastest(runs)
        print(f"| {task} | {rows:,} × {columns} | {rows / seconds:,.0f} | {rows / theirs:,.0f} | {theirs / seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()

"""The hosts job and command on ten times their input, and a run with a little that is new in either estate."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from engine import connect, load, own_prefix
from harness import Bench, Cost, Row, duration, medians, tenfold
from hosts_data import DAY, EVENT_MAPPINGS, REPORT_MAPPINGS, Estate

SMALL, LARGE = Estate(hosts=1_000, samples=1_000), Estate(hosts=10_000, samples=10_000)
DAYS, EVENTS_A_HOST = 5, 20
NEW_REPORTS, NEW_EVENTS = 10, 200
STEADY_RUNS = 5
# The past ends an hour ago, so that what is new has its windows to itself.
END = time.time() - 3_600
START = END - DAYS * DAY


def on_cluster(bench: Bench, estate: Estate) -> tuple[Cost, Cost]:
    """Return the cost of a first `run --once` on the events, and the hosts job's median time in later runs."""
    client = connect(bench.engine)
    with own_prefix(client) as prefix, own_prefix(client) as source:
        reports, events = f"{source}-reports", f"{source}-events"
        settings = {"elasticsearch.url": bench.engine, "index.prefix": prefix, "reports.indices": reports, "events.indices": events}
        run = partial(bench.run, "run", "--once", settings=settings)
        load(client, reports, REPORT_MAPPINGS, estate.reports(range(estate.samples), START, END))
        # The reports are scored beforehand. With no @timestamp mapped, the hosts job leaves them alone.
        load(client, events, {}, [])
        run()
        client.indices.put_mapping(index=events, body=EVENT_MAPPINGS)
        load(client, events, EVENT_MAPPINGS, estate.events(estate.hosts * EVENTS_A_HOST, START, END))
        first = run()
        rounds = iter(range(STEADY_RUNS))

        def steady() -> Cost:
            number = next(rounds)
            task, start = estate.samples + number * NEW_REPORTS, END + 600 * (1 + number)
            load(client, reports, REPORT_MAPPINGS, estate.reports(range(task, task + NEW_REPORTS), start, start + 60))
            load(client, events, EVENT_MAPPINGS, estate.events(NEW_EVENTS, start, start + 60, seed=1 + number))
            run()
            client.indices.refresh(index=f"{prefix}-runs")
            newest = {"size": 1, "query": {"term": {"event.action": "hosts"}}, "sort": {"@timestamp": "desc"}}
            return Cost(client.search(index=f"{prefix}-runs", body=newest)["hits"]["hits"][0]["_source"]["event"]["duration"] / 1e9)

        return first, medians(steady, rounds=STEADY_RUNS)[0]


def on_files(bench: Bench, estate: Estate) -> Callable[[], Cost]:
    folder = bench.scratch / str(estate.hosts)
    folder.mkdir()
    for task, report in enumerate(estate.reports(range(estate.samples), START, END)):
        (folder / f"{task}.json").write_bytes(report)
    (folder / "events.ndjson").write_bytes(b"\n".join(estate.events(estate.hosts * EVENTS_A_HOST, START, END)))
    return lambda: bench.run("hosts", "--format", "ndjson", folder)


def rows(bench: Bench) -> Iterator[Row]:
    size = f"{LARGE.hosts:,} hosts, {LARGE.hosts * EVENTS_A_HOST:,} events, {LARGE.samples:,} reports"
    (small, small_steady), (large, large_steady) = on_cluster(bench, SMALL), on_cluster(bench, LARGE)
    yield tenfold(f"Hosts job, first run: {size}", small, large, streaming=False)
    ratio = large_steady.seconds / small_steady.seconds
    yield Row(
        f"Hosts job, the same estate with {NEW_REPORTS} new reports and {NEW_EVENTS} new events", duration(large_steady.seconds),
        f"a tenth of the estate: {duration(small_steady.seconds)}", f"{ratio:.1f}× the time",
    )
    small, large = medians(on_files(bench, SMALL), on_files(bench, LARGE), rounds=5)
    yield tenfold("`hosts`, the same estate in files", small, large, streaming=False)

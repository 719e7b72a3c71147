"""Fill an index with generated Zeek or Packetbeat flows, for flows.py."""

import argparse
import random
import time
from collections.abc import Iterator

import orjson
from opensearchpy import OpenSearch

BATCH = 10_000
SERVICES = [("tcp", 443)] * 11 + [("udp", 53)] * 5 + [("tcp", 80)] * 2 + [("udp", 123), ("tcp", 25)]
TYPES = {
    "date": ["@timestamp", "event.start"],
    "ip": ["source.ip", "destination.ip"],
    "long": [f"{side}.{what}" for side in ("source", "destination", "network") for what in ("bytes", "packets")]
    + ["source.port", "destination.port"],
    "keyword": ["agent.id", "event.dataset", "flow.id", "host.name", "network.transport"],
    "boolean": ["flow.final"],
}


def flows(count: int, hosts: int, hours: float, peers: int, packetbeat: bool) -> Iterator[dict[str, object]]:
    """Yield flows that end at the last UTC midnight."""
    rng = random.Random(1)
    span = hours * 3_600_000
    start = time.time() // 86_400 * 86_400_000 - span
    for i in range(count):
        host = rng.randrange(hosts)
        transport, port = rng.choice(SERVICES)
        peer = (host * 37 + int(peers * rng.random() ** 2)) % 20_000
        sent, received = rng.randrange(60, 3_000), rng.randrange(60, 60_000)
        at = int(start + span * i / count)
        report = {"event": {"dataset": "flow", "start": at - rng.randrange(30_000)}, "flow": {"id": f"{i:040x}", "final": True}}
        yield {
            "@timestamp": at,
            "agent": {"id": "5f0c2a4e-7d1b-4c39-9a55-0b6e8f3d2c71"},
            "event": {"dataset": "zeek.connection"},
            "host": {"name": "sensor"},
            "source": {
                "ip": f"10.1.{host // 250}.{host % 250 + 1}",
                "port": rng.randrange(49_152, 65_536),
                "bytes": sent,
                "packets": sent // 500 + 1,
            },
            "destination": {
                "ip": "198.18.0.53" if port == 53 else f"198.{18 + peer % 2}.{peer // 2 % 256}.{peer // 512 + 1}",
                "port": port,
                "bytes": received,
                "packets": received // 1_400 + 1,
            },
            "network": {"transport": transport, "bytes": sent + received, "packets": sent // 500 + received // 1_400 + 2},
        } | (report if packetbeat else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("index")
    parser.add_argument("--flows", type=int, default=1_000_000)
    parser.add_argument("--hosts", type=int, default=1_000)
    parser.add_argument("--hours", type=float, default=2)
    parser.add_argument("--peers", type=int, default=200, help="for each host, up to 20,000")
    parser.add_argument("--packetbeat", action="store_true")
    args = parser.parse_args()

    client = OpenSearch(args.url, timeout=600)
    properties = {field: {"type": kind} for kind, fields in TYPES.items() for field in fields}
    settings = {"number_of_replicas": 0, "refresh_interval": -1}
    client.indices.create(index=args.index, body={"settings": settings, "mappings": {"properties": properties}})
    lines: list[bytes] = []
    for number, flow in enumerate(flows(args.flows, args.hosts, args.hours, args.peers, args.packetbeat), 1):
        lines += [b'{"index":{}}', orjson.dumps(flow)]
        if number % BATCH == 0 or number == args.flows:
            if client.bulk(index=args.index, body=b"\n".join(lines).decode() + "\n", filter_path="errors")["errors"]:
                raise SystemExit("the engine refused some flows")
            lines.clear()
    client.indices.refresh(index=args.index)


if __name__ == "__main__":
    main()

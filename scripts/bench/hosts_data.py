"""A generated estate, for hosts.py: its Sysmon events, and a sandbox's reports."""

import hashlib
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import orjson

DAY = 86_400
TYPES = {
    "date": ["@timestamp"],
    "ip": ["host.ip", "source.ip", "destination.ip"],
    "keyword": [
        "host.name", "event.code", "event.provider", "process.executable", "process.command_line", "process.hash.sha256",
        "file.path", "registry.path", "dns.question.name",
    ],
}
EVENT_MAPPINGS = {"dynamic": False, "properties": {field: {"type": kind} for kind, fields in TYPES.items() for field in fields}}
REPORT_MAPPINGS = {"dynamic": False, "properties": {"info.id": {"type": "long"}}}
FOLDERS = [r"C:\Windows\System32", r"C:\Program Files\Common Files", r"C:\Program Files (x86)\Office", r"C:\Users\kim\AppData\Local"]
FAMILIES = ["QakBot", "Emotet", "Remcos", "AgentTesla", "LockBit", "Formbook", "RedLine", "njRAT", None, None]
CALLS = ["NtClose", "NtCreateFile", "NtWriteFile", "RegOpenKeyExW", "RegSetValueExW", "LdrLoadDll", "connect", "CreateProcessW"]
ATTACKS = ["vssadmin delete shadows /all", "schtasks /create /tn", "certutil -urlcache -f", "powershell -enc"]


def sha256(*name: object) -> str:
    return hashlib.sha256(repr(name).encode()).hexdigest()


def server(sample: int) -> str:
    """The samples of a campaign share one."""
    return sha256("campaign", sample // 3)[:12] + ".top"


@dataclass(frozen=True)
class Estate:
    hosts: int
    samples: int

    def reports(self, tasks: range, start: float, end: float) -> Iterator[bytes]:
        rng = random.Random(tasks.start)
        for place, task in enumerate(tasks):
            began = start + (end - start) * place / len(tasks)
            started, ended = (time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(at)) for at in (began, began + 120))
            dropped = [sha256("dropped", task, i) for i in range(rng.randrange(5))] + [sha256("program", rng.randrange(20))]
            yield orjson.dumps({
                "info": {"id": task, "version": "2.4-CAPE", "machine": {"name": f"win10-{task % 20}"}, "started": started, "ended": ended},
                "target": {"category": "file", "file": {"name": f"{task}.exe", "sha256": sha256("sample", task)}},
                "detections": FAMILIES[task // 3 % len(FAMILIES)],
                "dropped": [{"sha256": digest, "size": rng.randrange(100, 900_000)} for digest in dropped],
                "network": {"domains": [{"domain": server(task)}, {"domain": f"site{rng.randrange(10)}.com"}]},
                "behavior": {"processes": [{"process_id": 1, "calls": [{"api": api} for api in rng.choices(CALLS, k=rng.randrange(1, 12))]}]},
            })

    def events(self, count: int, start: float, end: float, seed: int = 0) -> Iterator[bytes]:
        rng = random.Random(seed)
        for place in range(count):
            host, at = rng.randrange(self.hosts), start + (end - start) * place / count
            # A tenth of the hosts have a new address each day.
            lease = host + self.hosts * (int(at // DAY) % 3 if host % 10 == 0 else 0)
            machine = {"name": f"pc{host:06}.corp.example", "ip": f"10.{lease >> 16}.{lease >> 8 & 255}.{lease & 255}"}
            yield orjson.dumps({"@timestamp": int(at * 1000), "host": machine, **self.act(rng, machine["ip"])})

    def act(self, rng: random.Random, address: str) -> dict[str, Any]:
        """Programs and sites have a long tail. One act in five hundred meets a sample, and as many are an attacker's."""
        program, word, chance = int(50_000 * rng.random() ** 6), f"{rng.getrandbits(40):x}", rng.random()
        sample = rng.randrange(self.samples) if chance < 0.002 else None
        process: dict[str, Any] = {"executable": rf"{FOLDERS[program % len(FOLDERS)]}\app{program}.exe"}
        code = rng.choice(["1", "1", "11", "13", "22", "3"])
        details: dict[str, Any] = {}
        if code == "1":
            line = rng.choice(ATTACKS) if chance > 0.998 else process["executable"]
            digest = sha256("program", program) if sample is None else sha256("sample", sample)
            process |= {"command_line": f"{line} /id {word} --port {rng.randrange(65_536)}", "hash": {"sha256": digest}}
        elif code == "11":
            details = {"file": {"path": rf"{rng.choice(FOLDERS)}\{word}.{rng.choice(['tmp', 'log', 'docx', 'dat'])}"}}
        elif code == "13":
            details = {"registry": {"path": rf"HKCU\Software\Vendor{program}\Recent\{word}"}}
        elif code == "22":
            details = {"dns": {"question": {"name": f"site{int(100_000 * rng.random() ** 5)}.com" if sample is None else server(sample)}}}
        else:
            details = {"source": {"ip": address}, "destination": {"ip": f"198.18.{rng.randrange(256)}.{rng.randrange(256)}", "port": 443}}
        return {"event": {"code": code, "provider": "Microsoft-Windows-Sysmon"}, "process": process, **details}

"@timestamp": date
event.kind: keyword
event.dataset: keyword
event.id: keyword
event.ingested: date
malrisk.format: integer

# One immutable document per flow model that the connector has used.
fields:
  event.reason: keyword
  malrisk.detector.name: keyword
  malrisk.detector.benign: long
  malrisk.detector.malicious: long
  malrisk.content: stored

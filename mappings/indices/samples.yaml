# One result per analysis.
monthly: true
include: [risk, target, activities, source]
fields:
  event.start: date
  event.end: date
  event.url: keyword
  malrisk.id: keyword
  malrisk.status: keyword
  malrisk.incomplete: boolean
  malrisk.allowlisted: boolean
  malrisk.family: keyword
  malrisk.category.name: keyword
  malrisk.category.confidence: float
  malrisk.category.source: keyword
  malrisk.category.beliefs.name: keyword
  malrisk.category.beliefs.confidence: float
  malrisk.antivirus.engines: integer
  malrisk.unknown_signatures: keyword
  malrisk.model.id: keyword
  malrisk.rules.id: keyword
  malrisk.sandbox.name: keyword
  malrisk.sandbox.version: keyword
  malrisk.sandbox.task: keyword
  malrisk.sandbox.score: float

# A plain array of objects, since Lens cannot read nested fields.
malrisk.activities.name: keyword
malrisk.activities.contribution: float
malrisk.activities.evidence: float
malrisk.activities.observed: float
malrisk.activities.weight: float
malrisk.activities.rules.id: keyword
malrisk.activities.rules.says: keyword
malrisk.activities.rules.strength: float
malrisk.activities.rules.example: keyword

event.risk_score: float
event.risk_score_norm: float
event.severity: long
event.reason: keyword
malrisk.level: keyword
threat.framework: keyword
threat.technique.id: keyword
threat.technique.subtechnique.id: keyword

malrisk.source.path: keyword
malrisk.source.index: keyword
malrisk.source.id: keyword
malrisk.source.routing: keyword

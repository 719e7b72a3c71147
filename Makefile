GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build test lint bench dist try-install

build:
	CGO_ENABLED=0 go build -o malrisk ./cmd/malrisk

test:
	scripts/with-engine go test -count=1 -timeout 40m ./...

lint:
	go vet ./...
	$(GOLANGCI_LINT) run --timeout 20m ./...

# With smaller regions, the garbage of the peers' pages of reports trips the engine's circuit breaker.
bench: export OPENSEARCH_JAVA_OPTS = -XX:G1HeapRegionSize=8m
bench: export OPENSEARCH_HEAP = 4g
bench: build
	@scripts/with-engine scripts/with-python python scripts/bench/main.py $(ONLY)

dist:
	scripts/dist

try-install:
	scripts/with-engine scripts/try-install

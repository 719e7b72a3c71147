# From the top of the repository: docker build --file configs/docker/Dockerfile --tag malrisk .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.release=${VERSION}" -o /malrisk ./cmd/malrisk

# The program carries its own time zones, and writes no file.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /malrisk /malrisk
USER 65532:65532
ENTRYPOINT ["/malrisk"]
CMD ["run"]

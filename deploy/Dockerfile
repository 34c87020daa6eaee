# From the repository's root: docker build -f deploy/Dockerfile -t grnforge .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/grnforge ./cmd/grnforge && mkdir -p /out/root/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/grnforge /usr/local/bin/grnforge
COPY --from=build --chown=65532:65532 /out/root/data /data
USER 65532:65532
WORKDIR /data
EXPOSE 7465
ENTRYPOINT ["grnforge"]
CMD ["--help"]

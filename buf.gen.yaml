version: v2
managed:
  enabled: true
  override:
    - file_option: go_package_prefix
      path: grnforge
      value: github.com/grnforge/grnforge/gen
  disable:
    - path: buf
    - path: google
plugins:
  - local: bin/protoc-gen-go
    out: gen
    opt: paths=source_relative
  - local: bin/protoc-gen-go-grpc
    out: gen
    opt: paths=source_relative
inputs:
  - directory: proto

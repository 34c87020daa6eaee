version: v2
clean: true
plugins:
  - local: clients/node_modules/.bin/protoc-gen-es
    out: clients/typescript/src/gen
    include_imports: true
    opt: [target=ts, import_extension=js]
inputs:
  - directory: proto

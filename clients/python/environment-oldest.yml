# The generator of the stubs, and the oldest libraries that the package supports. Stubs that this generator makes
# run on every later protobuf and grpcio, which those of a newer one would refuse.
channels: [conda-forge]
dependencies:
  - python=3.10
  - grpcio-tools=1.62.2
  - grpcio=1.62
  - protobuf=4.25
  - mypy-protobuf=3.5.0
  - googleapis-common-protos
  - numpy=1.23
  - pandas=1.5
  - tqdm
  - anndata
  - networkx
  - pytest

# What tests, lints and builds the Python package.
channels: [conda-forge]
dependencies:
  - python=3.12
  - pip
  - hatchling
  - googleapis-common-protos
  - grpcio
  - protobuf
  - numpy
  - pandas
  - tqdm
  - scipy
  - anndata
  - networkx
  - ipykernel
  - ipywidgets
  - pytest
  - ruff=0.16.9
  - mypy=1.20.0
  - pandas-stubs
  - types-protobuf
  - types-tqdm

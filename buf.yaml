version: v2
modules:
  - path: proto
  # Imported contracts, printed from their Go descriptors by `make proto-deps`.
  - path: .cache/proto-deps
    lint:
      ignore: [.cache/proto-deps]
    breaking:
      ignore: [.cache/proto-deps]
lint:
  use: [STANDARD, COMMENTS]
  # The AIPs have standard methods return the resource itself.
  except: [RPC_RESPONSE_STANDARD_NAME, RPC_REQUEST_RESPONSE_UNIQUE]
breaking:
  use: [FILE]

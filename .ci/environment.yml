# The programs that the checks need, beside those of clients/python/environment.yml.
# The Makefile builds the same versions of the first two where they are missing.
channels: [conda-forge]
dependencies:
  - buf=1.66.0
  - golangci-lint=2.12.2
  - docker-compose
  - grpcurl
  - jq
  - kubernetes-client
  - shellcheck

# Each platform gets dist/OS-ARCH/grnforge and a wheel that holds it. PYTHON needs hatchling.
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

.PHONY: dist
dist:
	for platform in $(PLATFORMS); do \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(PYTHON) -m hatchling build --target wheel || exit 1; done

// Package gen holds what buf generates from the contracts. Run `make generate` to renew it.
package gen

import _ "embed"

// Contracts is the serialised FileDescriptorSet of the contracts, with their comments.
//
//go:embed contracts.binpb
var Contracts []byte

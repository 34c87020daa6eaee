package node

import (
	"google.golang.org/grpc"

	"github.com/grnforge/grnforge/internal/parts"
)

// computeService is a service whose calls are shards.
type computeService struct {
	contract *grpc.ServiceDesc
	server   func(*parts.Cache) any
}

var computeServices []computeService

// registerService is called by the init of each service's file.
func registerService(contract *grpc.ServiceDesc, server func(*parts.Cache) any) {
	computeServices = append(computeServices, computeService{contract, server})
}

package node

import (
	"google.golang.org/grpc"

	ensemblev1 "github.com/grnforge/grnforge/gen/grnforge/ensemble/v1"
	scoringv1 "github.com/grnforge/grnforge/gen/grnforge/scoring/v1"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/services/ensemble"
	"github.com/grnforge/grnforge/services/scoring"
)

// computeService is a service whose calls are shards.
type computeService struct {
	contract *grpc.ServiceDesc
	server   func(*parts.Cache) any
}

var computeServices = []computeService{
	{&scoringv1.ScoringService_ServiceDesc, func(c *parts.Cache) any { return scoring.Server{Parts: c} }},
	{&ensemblev1.EnsembleService_ServiceDesc, func(c *parts.Cache) any { return ensemble.Server{Parts: c} }},
}

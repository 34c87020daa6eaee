// Package gateway serves the gateway service, which owns datasets and jobs. It infers nothing.
package gateway

import (
	"context"
	"crypto/rand"
	"strings"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	"github.com/grnforge/grnforge/internal/engine"
	"github.com/grnforge/grnforge/services/gateway/plan"
)

const (
	datasets = "datasets"
	jobs     = "jobs"
)

// Server implements GatewayService.
type Server struct {
	gatewayv1.UnimplementedGatewayServiceServer
	Engine *engine.Engine
	Limits Limits
	// Draining ends when the process is about to, and with it all watches, so that their clients go elsewhere.
	Draining context.Context

	admissions *admissions
}

// New returns a gateway.
func New(draining context.Context, e *engine.Engine, limits Limits) Server {
	return Server{Engine: e, Limits: limits, Draining: draining, admissions: &admissions{}}
}

// ListMethods lists the methods and combiners.
func (Server) ListMethods(context.Context, *gatewayv1.ListMethodsRequest) (*gatewayv1.ListMethodsResponse, error) {
	return plan.Catalog(), nil
}

// Stages is the engine's planner.
func (s Server) Stages(ctx context.Context, job *engine.Record) ([]engine.Stage, error) {
	p, err := s.plan(ctx, job)
	if err != nil {
		return nil, err
	}
	return p.Stages(), nil
}

func (s Server) plan(ctx context.Context, job *engine.Record) (*plan.Plan, error) {
	stored := &gatewayv1.StoredJob{}
	if err := s.Engine.Content(ctx, job, stored); err != nil {
		return nil, err
	}
	return plan.New(stored)
}

func newName(collection string) string { return collection + "/" + strings.ToLower(rand.Text()) }

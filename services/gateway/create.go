package gateway

import (
	"context"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	"github.com/grnforge/grnforge/internal/engine"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/internal/rpc"
	"github.com/grnforge/grnforge/services/gateway/plan"
)

// CreateJob checks a job against its dataset, stores it and starts it.
func (s Server) CreateJob(ctx context.Context, request *gatewayv1.CreateJobRequest) (*gatewayv1.Job, error) {
	key := newName(jobs)
	if id := request.GetRequestId(); id != "" {
		key = jobs + "/" + parts.Digest([]byte(id))[:26]
	}
	record, err := s.Engine.Get(ctx, key)
	if rpc.NotFound.Is(err) {
		record, err = s.createJob(ctx, key, request.GetJob())
	}
	if err != nil {
		return nil, err
	}
	// A stored job must start even if its caller has gone. A retry finds it not begun only after a crash.
	if len(record.GetStages()) == 0 {
		if err := s.Engine.Start(context.WithoutCancel(ctx), key); err != nil {
			return nil, err
		}
	}
	return jobOf(record)
}

func (s Server) createJob(ctx context.Context, key string, asked *gatewayv1.Job) (*engine.Record, error) {
	stored, err := s.resolve(ctx, asked)
	if err != nil {
		return nil, err
	}
	if _, err := plan.New(stored); err != nil {
		return nil, err
	}
	w := s.Engine.NewWriter(ctx, key)
	if err := w.Append(stored); err != nil {
		return nil, err
	}
	return s.Engine.Create(ctx, w, stored.GetJob())
}

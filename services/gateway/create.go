package gateway

import (
	"context"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	"github.com/grnforge/grnforge/internal/engine"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/internal/rpc"
	"github.com/grnforge/grnforge/services/gateway/plan"
)

// minSamples is the fewest with which pairs can differ: over two samples, all genes correlate perfectly.
const minSamples = 3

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

// resolve gathers all that a job is planned from.
func (s Server) resolve(ctx context.Context, asked *gatewayv1.Job) (*gatewayv1.StoredJob, error) {
	record, err := s.Engine.Get(ctx, asked.GetDataset())
	if err != nil {
		return nil, err
	}
	dataset, err := datasetOf(record)
	if err != nil {
		return nil, err
	}
	name := dataset.GetDisplayName()
	if dataset.GetSamples() < minSamples {
		return nil, rpc.UnsuitableData.Errorf("%s: too few samples: got %d, and inference needs at least %d", name, dataset.GetSamples(), minSamples)
	}
	stored := &gatewayv1.StoredJob{
		Job: &gatewayv1.Job{
			Dataset: asked.GetDataset(), Methods: asked.GetMethods(), Combiner: asked.GetCombiner(),
			Options: asked.GetOptions(), Seed: asked.GetSeed(),
		},
		Dataset: &gatewayv1.StoredDataset{},
	}
	if err := s.Engine.Content(ctx, record, stored.Dataset); err != nil {
		return nil, err
	}
	genes := stored.GetDataset().GetLabels().GetGenes()
	if stored.Regulators, err = matchGenes("regulator", asked.GetRegulators(), name, genes); err != nil {
		return nil, err
	}
	stored.Targets, err = matchGenes("target", asked.GetTargets(), name, genes)
	return stored, err
}

package gateway

import (
	"context"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/rpc"
)

// minSamples is the fewest with which pairs can differ: over two samples, all genes correlate perfectly.
const minSamples = 3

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
	stored := &gatewayv1.StoredJob{
		Job: &gatewayv1.Job{
			Dataset: asked.GetDataset(), Methods: asked.GetMethods(), Combiner: asked.GetCombiner(),
			Options: asked.GetOptions(), Seed: asked.GetSeed(), Preparation: asked.GetPreparation(),
		},
		Dataset: &gatewayv1.StoredDataset{},
	}
	if err := s.Engine.Content(ctx, record, stored.Dataset); err != nil {
		return nil, err
	}
	if dataset.GetSamples() < minSamples && stored.GetDataset().GetRankings() == nil {
		return nil, rpc.UnsuitableData.Errorf("%s: too few samples: got %d, and inference needs at least %d", name, dataset.GetSamples(), minSamples)
	}
	stored.Design = designOf(stored.GetDataset().GetLabels())
	genes := stored.GetDataset().GetLabels().GetGenes()
	if stored.Regulators, err = matchGenes("regulator", asked.GetRegulators(), name, genes); err != nil {
		return nil, err
	}
	stored.Targets, err = matchGenes("target", asked.GetTargets(), name, genes)
	return stored, err
}

func designOf(labels *gatewayv1.Labels) *typev1.Design {
	if len(labels.GetTimes()) == 0 {
		return nil
	}
	design, numbers := &typev1.Design{Times: labels.GetTimes()}, map[string]int32{}
	for _, name := range labels.GetSeries() {
		if _, seen := numbers[name]; !seen {
			numbers[name] = int32(len(numbers))
		}
		design.Series = append(design.Series, numbers[name])
	}
	return design
}

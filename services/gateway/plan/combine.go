package plan

import (
	"context"

	ensemblev1 "github.com/grnforge/grnforge/gen/grnforge/ensemble/v1"
	"github.com/grnforge/grnforge/internal/engine"
	"github.com/grnforge/grnforge/internal/network"
)

const stageCombine = "combine"

func (p *Plan) combineStage(rule ensemblev1.Combiner) engine.Stage {
	var after []string
	for _, stage := range p.stages {
		after = append(after, stage.Name)
	}
	seconds := 5e-8 * min(p.shape.pairs(), network.MaxEdges) * float64(len(p.models)+1)
	return p.stage(stageCombine, seconds, func(ctx context.Context, results engine.Results, data *prepared) ([]engine.Call, error) {
		request := &ensemblev1.CombineRequest{Regulators: data.selection.GetRegulators(), Targets: data.selection.GetTargets(), Combiner: rule}
		for _, source := range p.sources {
			members, err := source(ctx, results, data)
			if err != nil {
				return nil, err
			}
			request.Members = append(request.Members, members...)
		}
		return []engine.Call{{Method: ensemblev1.EnsembleService_Combine_FullMethodName, Request: request}}, nil
	}, after...)
}

package plan

import (
	"cmp"
	"context"

	ensemblev1 "github.com/grnforge/grnforge/gen/grnforge/ensemble/v1"
	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	"github.com/grnforge/grnforge/internal/engine"
	"github.com/grnforge/grnforge/internal/network"
)

const stageCombine = "combine"

type combiner struct {
	entry
	rule ensemblev1.Combiner
}

var combiners = []combiner{
	{entry{name: auto, description: "The default: one method keeps its own scores, and several are combined by logrank."}, ensemblev1.Combiner_COMBINER_UNSPECIFIED},
	{entry{name: "logrank", description: "The mean of -log(rank), which trusts each method's best edges most."}, ensemblev1.Combiner_COMBINER_LOGRANK},
	{entry{name: "borda", description: "The mean rank."}, ensemblev1.Combiner_COMBINER_BORDA},
}

func chooseCombiner(job *gatewayv1.Job) (combiner, error) {
	return find("combiner", cmp.Or(job.GetCombiner(), auto), combiners)
}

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
		for _, annotate := range p.annotations {
			annotation, err := annotate(ctx, results, data)
			if err != nil {
				return nil, err
			}
			request.Annotations = append(request.Annotations, annotation)
		}
		return []engine.Call{{Method: ensemblev1.EnsembleService_Combine_FullMethodName, Request: request}}, nil
	}, after...)
}

package plan

import (
	"context"
	"math"

	bayesnetv1 "github.com/grnforge/grnforge/gen/grnforge/bayesnet/v1"
	ensemblev1 "github.com/grnforge/grnforge/gen/grnforge/ensemble/v1"
	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/engine"
)

const (
	stageSagaResample = "saga-resample"
	stageSagaTally    = "saga-tally"
)

// addSagaBootstrap measures how often resamples of the data give each arc, and its direction.
func (p *Plan) addSagaBootstrap(resamples int) {
	if resamples == 0 {
		return
	}
	resample := func(_ context.Context, _ engine.Results, data *prepared) (calls []engine.Call, _ error) {
		task, err := p.sagaTask(data)
		size := int(math.Ceil(shardSeconds / data.annealingSeconds()))
		for first := 0; first < resamples; first += size {
			request := &bayesnetv1.ResampleRequest{Task: task, First: int32(first), Count: int32(min(size, resamples-first))}
			calls = append(calls, engine.Call{Method: bayesnetv1.BayesnetService_Resample_FullMethodName, Request: request})
		}
		return calls, err
	}
	tally := func(ctx context.Context, results engine.Results, _ *prepared) ([]engine.Call, error) {
		request := &bayesnetv1.TallyRequest{Resamples: int32(resamples)}
		for response, err := range engine.Responses[bayesnetv1.ResampleResponse](ctx, results, stageSagaResample) {
			if err != nil {
				return nil, err
			}
			request.Votes = append(request.Votes, response.GetVotes())
		}
		return []engine.Call{{Method: bayesnetv1.BayesnetService_Tally_FullMethodName, Request: request}}, nil
	}
	p.stages = append(p.stages,
		p.stage(stageSagaResample, float64(resamples)*p.shape.annealingSeconds(), resample),
		p.stage(stageSagaTally, 1e-6*float64(resamples)*float64(p.shape.targets), tally, stageSagaResample))
	p.annotations = append(p.annotations,
		sagaShares("stability", (*bayesnetv1.TallyResponse).GetStrengths),
		sagaShares("direction_stability", (*bayesnetv1.TallyResponse).GetDirections))
	p.tables = append(p.tables, p.sagaStrength)
}

func readSagaTally(ctx context.Context, results engine.Results) (runs []*bayesnetv1.TallyResponse, _ error) {
	for run, err := range engine.Responses[bayesnetv1.TallyResponse](ctx, results, stageSagaTally) {
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func sagaShares(name string, shares func(*bayesnetv1.TallyResponse) []float32) func(context.Context, engine.Results, *prepared) (*ensemblev1.Annotation, error) {
	return func(ctx context.Context, results engine.Results, data *prepared) (*ensemblev1.Annotation, error) {
		runs, err := readSagaTally(ctx, results)
		values := pairMatrix(data, runs, func(run *bayesnetv1.TallyResponse, i int) float32 { return shares(run)[i] })
		return &ensemblev1.Annotation{Column: &typev1.EdgeColumn{Name: name}, Values: values}, err
	}
}

// sagaStrength lists every pair that a resample joined, whether or not the best graph has it.
func (p *Plan) sagaStrength(ctx context.Context, results engine.Results, data *prepared, send func(*typev1.Table) error) error {
	runs, err := readSagaTally(ctx, results)
	if err != nil {
		return err
	}
	var regulators, targets []uint32
	var strengths, directions []float32
	for _, run := range runs {
		for i, regulator := range run.GetPairs().GetRegulators() {
			regulators = append(regulators, data.selection.GetRegulators()[regulator])
			targets = append(targets, data.selection.GetTargets()[run.GetPairs().GetTargets()[i]])
		}
		strengths, directions = append(strengths, run.GetStrengths()...), append(directions, run.GetDirections()...)
	}
	return send(&typev1.Table{Name: "saga-strength", Columns: []*typev1.Column{
		texts("TF", p.namesOf(regulators)), texts("target", p.namesOf(targets)),
		numbers("stability", strengths), numbers("direction_stability", directions),
	}})
}

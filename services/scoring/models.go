package scoring

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	scoringv1 "github.com/grnforge/grnforge/gen/grnforge/scoring/v1"
	"github.com/grnforge/grnforge/internal/matrix"
	"github.com/grnforge/grnforge/internal/profile"
	"github.com/grnforge/grnforge/internal/rpc"
	"github.com/grnforge/grnforge/services/scoring/boost"
	"github.com/grnforge/grnforge/services/scoring/clr"
	"github.com/grnforge/grnforge/services/scoring/linear"
)

var transforms = map[scoringv1.Model_Transform]profile.Transform{
	scoringv1.Model_TRANSFORM_UNSPECIFIED: profile.None,
	scoringv1.Model_TRANSFORM_RANK:        profile.Rank,
}

func needsBackground(model *scoringv1.Model) bool {
	return model.GetPrecision() != nil || model.GetClr() != nil
}

// scores returns a model's final scores for the run, with the signs of the correlations.
func (r *run) scores(ctx context.Context, model *scoringv1.Model, seed uint64, background clr.Moments) ([]float32, error) {
	scores, err := r.strengths(ctx, model, seed)
	if err != nil {
		return nil, err
	}
	if needsBackground(model) {
		clr.Apply(scores, r.self, background)
	}
	correlations, err := r.correlation(ctx, profile.None)
	if err != nil {
		return nil, err
	}
	const sign = 1 << 31
	for k, correlation := range correlations {
		scores[k] = math.Float32frombits(math.Float32bits(scores[k]) | math.Float32bits(correlation)&sign)
	}
	return scores, nil
}

// strengths returns a model's non-negative scores for the run, before any background.
func (r *run) strengths(ctx context.Context, model *scoringv1.Model, seed uint64) ([]float32, error) {
	t := transforms[model.GetTransform()]
	switch method := model.GetMethod().(type) {
	case *scoringv1.Model_Grnboost2:
		return r.boost(ctx, t, method.Grnboost2, seed)
	case *scoringv1.Model_Ridge:
		return r.regress(ctx, t, method.Ridge.GetLambda(), (*linear.Ridge).Coefficients)
	case *scoringv1.Model_Precision:
		return r.regress(ctx, t, method.Precision.GetLambda(), (*linear.Ridge).PartialCorrelations)
	default:
		correlations, err := r.correlation(ctx, t)
		return magnitudes(slices.Clone(correlations)), err
	}
}

func (r *run) boost(ctx context.Context, t profile.Transform, options *scoringv1.Grnboost2Options, seed uint64) ([]float32, error) {
	settings := boost.Settings{
		Trees: int(options.GetTrees()), Window: int(options.GetWindow()), Depth: int(options.GetDepth()),
		Rate: options.GetRate(), Candidates: options.GetCandidates(), Subsample: options.GetSubsample(), Seed: seed,
	}
	if err := settings.Check(); err != nil {
		return nil, rpc.InvalidRequest.Errorf("grnboost2: %v", err)
	}
	bins, err := ofRegulators(ctx, r.work, t, "bins", func(m matrix.Matrix) (*boost.Regulators, error) { return boost.Bin(ctx, m) })
	if err != nil {
		return nil, err
	}
	return bins.Fit(ctx, r.targets(t), r.self, settings)
}

type regression func(*linear.Ridge, context.Context, matrix.Matrix, []int) ([]float32, error)

func (r *run) regress(ctx context.Context, t profile.Transform, lambda float64, measure regression) ([]float32, error) {
	ridge, err := ofRegulators(ctx, r.work, t, fmt.Sprint("ridge ", lambda), func(m matrix.Matrix) (*linear.Ridge, error) {
		return linear.NewRidge(ctx, m, lambda)
	})
	if errors.Is(err, linear.ErrIllConditioned) {
		return nil, rpc.UnsuitableData.Errorf("lambda = %g: %v", lambda, err)
	} else if err != nil {
		return nil, err
	}
	values, err := measure(ridge, ctx, r.targets(t), r.self)
	return magnitudes(values), err
}

func magnitudes(values []float32) []float32 {
	for k, value := range values {
		values[k] = float32(math.Abs(float64(value)))
	}
	return values
}

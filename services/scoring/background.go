package scoring

import (
	"context"
	"math"
	"slices"

	scoringv1 "github.com/grnforge/grnforge/gen/grnforge/scoring/v1"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/internal/rpc"
	"github.com/grnforge/grnforge/services/scoring/clr"
)

// survey fills in, from this request's targets, each background that is needed and empty.
func (w *work) survey(ctx context.Context, models []*scoringv1.Model, backgrounds []clr.Moments) error {
	var wanted []int
	for i, model := range models {
		if needsBackground(model) && backgrounds[i].Count == nil {
			wanted = append(wanted, i)
		}
	}
	for run := range w.runs() {
		for _, i := range wanted {
			strengths, err := run.strengths(ctx, models[i], 0)
			if err != nil {
				return err
			}
			backgrounds[i].Add(clr.Survey(strengths, len(w.Regulators.Rows), run.self))
		}
	}
	return nil
}

// sumBackgrounds adds up the surveys of each model, in the order given.
func (w *work) sumBackgrounds(surveys []*scoringv1.Background, models int) ([]clr.Moments, error) {
	sums := make([]clr.Moments, models)
	n := len(w.Regulators.Rows)
	for i, survey := range surveys {
		data, err := w.cache.Bytes(survey.GetPart())
		if err != nil {
			return nil, err
		}
		v := parts.View[float64](data)
		if int(survey.GetModel()) >= models || len(v) != 3*n || slices.ContainsFunc(v, isNoSum) {
			return nil, rpc.InvalidRequest.Errorf("background %d is not a survey of these models and regulators", i)
		}
		sums[survey.GetModel()].Add(clr.Moments{Count: v[:n], Sum: v[n : 2*n], SumSquares: v[2*n:]})
	}
	return sums, nil
}

func isNoSum(v float64) bool { return v < 0 || math.IsNaN(v) || math.IsInf(v, 0) }

func encodeMoments(m clr.Moments) []byte {
	return parts.BytesOf(slices.Concat(m.Count, m.Sum, m.SumSquares))
}

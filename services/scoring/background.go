package scoring

import (
	"context"
	"math"
	"slices"

	scoringv1 "github.com/grnforge/grnforge/gen/grnforge/scoring/v1"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/internal/rpc"
	"github.com/grnforge/grnforge/services/scoring/clr"
	"github.com/grnforge/grnforge/services/scoring/scheme"
)

// background sums up a model's strengths over some targets. The zero value is that of none.
type background struct {
	clr.Moments
	scheme.Range
}

func (b *background) add(other background) {
	if b.Count == nil {
		b.Range = scheme.NoRange
	}
	b.Moments.Add(other.Moments)
	b.Range.Add(other.Range)
}

func (b background) encode() []byte {
	return parts.BytesOf(slices.Concat(b.Count, b.SumSquares, b.Sum, []float64{float64(b.Least), float64(b.Most)}))
}

func decodeBackground(data []byte, n int) (_ background, ok bool) {
	v := parts.View[float64](data)
	isFinite := func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
	if len(v) != 3*n+2 || slices.Min(v[:2*n]) < 0 || !isFinite(slices.Min(v)) || !isFinite(slices.Max(v)) {
		return background{}, false
	}
	r := scheme.Range{Least: float32(v[3*n]), Most: float32(v[3*n+1])}
	return background{clr.Moments{Count: v[:n], SumSquares: v[n : 2*n], Sum: v[2*n : 3*n]}, r}, isFinite(float64(r.Least) + float64(r.Most))
}

// hasBackground reports whether model i needs a survey of its own.
func (w *work) hasBackground(i int) bool {
	if a := w.models[i].GetAssociation(); a != nil {
		return w.firstOf[keyOf(a)] == i
	}
	return needsBackground(w.models[i])
}

// survey fills in, from this request's targets, each background that is needed and empty. It shows the strengths to visit.
func (w *work) survey(ctx context.Context, backgrounds []background, visit func(r *run, model int, strengths []float32) error) error {
	var wanted []int
	for i := range w.models {
		if w.hasBackground(i) && backgrounds[i].Count == nil {
			wanted = append(wanted, i)
		}
	}
	n := len(w.Regulators.Rows)
	for run := range w.runs() {
		for _, i := range wanted {
			var strengths []float32
			var err error
			if a := w.models[i].GetAssociation(); a != nil {
				strengths, err = run.measured(ctx, keyOf(a))
			} else {
				strengths, err = run.strengths(ctx, w.models[i], 0)
			}
			if err != nil {
				return err
			}
			b := background{clr.Survey(strengths, n, run.self), scheme.NoRange}
			for target, self := range run.self {
				b.Include(strengths[target*n:][:n], self)
			}
			backgrounds[i].add(b)
			if err := visit(run, i, strengths); err != nil {
				return err
			}
		}
	}
	return nil
}

// sumBackgrounds adds up the surveys of each model, in the order given.
func (w *work) sumBackgrounds(surveys []*scoringv1.Background) ([]background, error) {
	sums := make([]background, len(w.models))
	for i, survey := range surveys {
		data, err := w.cache.Bytes(survey.GetPart())
		if err != nil {
			return nil, err
		}
		b, ok := decodeBackground(data, len(w.Regulators.Rows))
		if !ok || int(survey.GetModel()) >= len(sums) {
			return nil, rpc.InvalidRequest.Errorf("background %d is not a survey of these models and regulators", i)
		}
		sums[survey.GetModel()].add(b)
	}
	return sums, nil
}

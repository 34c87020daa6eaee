package scoring

import (
	"context"
	"fmt"
	"iter"

	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/matrix"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/internal/profile"
)

const (
	// pairsPerRun bounds the memory of a request with many targets.
	pairsPerRun = 2 << 20
	// A run of targets is a multiple of this, which fills the lanes of every kernel.
	targetsPerGroup = 64
)

// work is one request's data, with what its models share of the regulators.
type work struct {
	parts.Problem
	cache   *parts.Cache
	source  *typev1.Matrix
	derived map[string]any
}

func (s Server) newWork(request *typev1.Problem) (*work, error) {
	problem, err := s.Parts.Problem(request)
	return &work{Problem: problem, cache: s.Parts, source: request.GetRegulators(), derived: map[string]any{}}, err
}

// ofRegulators returns what compute makes of the transformed regulators, from
// this request or an earlier one if it can. The purpose names all else that it depends on.
func ofRegulators[T parts.Sized](ctx context.Context, w *work, t profile.Transform, purpose string, compute func(matrix.Matrix) (T, error)) (T, error) {
	key := fmt.Sprint(purpose, " of transform ", t)
	if value, ok := w.derived[key]; ok {
		return value.(T), nil
	}
	value, err := parts.Derive(ctx, w.cache, w.source, key, func() (T, error) { return compute(t.Apply(w.Regulators)) })
	if err == nil {
		w.derived[key] = value
	}
	return value, err
}

// run is some consecutive targets, with what the models share of them.
type run struct {
	*work
	self         []int
	transformed  map[profile.Transform]matrix.Matrix
	correlations map[profile.Transform][]float32
}

func (w *work) runs() iter.Seq[*run] {
	size := targetsPerGroup * max(1, pairsPerRun/targetsPerGroup/len(w.Regulators.Rows))
	return func(yield func(*run) bool) {
		for lo := 0; lo < len(w.Self); lo += size {
			hi := min(lo+size, len(w.Self))
			if !yield(&run{
				work:         w,
				self:         w.Self[lo:hi],
				transformed:  map[profile.Transform]matrix.Matrix{profile.None: w.Targets.Slice(lo, hi)},
				correlations: map[profile.Transform][]float32{},
			}) {
				return
			}
		}
	}
}

func (r *run) targets(t profile.Transform) matrix.Matrix {
	if _, ok := r.transformed[t]; !ok {
		r.transformed[t] = t.Apply(r.transformed[profile.None])
	}
	return r.transformed[t]
}

// correlation returns the run's correlations with the regulators, which must not be written to.
func (r *run) correlation(ctx context.Context, t profile.Transform) ([]float32, error) {
	if known, ok := r.correlations[t]; ok {
		return known, nil
	}
	set, err := ofRegulators(ctx, r.work, t, "correlation", func(m matrix.Matrix) (*profile.Set, error) { return profile.NewSet(m), nil })
	if err != nil {
		return nil, err
	}
	r.correlations[t], err = set.Correlate(ctx, r.targets(t))
	return r.correlations[t], err
}

// Package normalize takes sequencing depth and batches out of expression values, one gene at a time.
// Zeros stay zero wherever they can, so sparse data stay sparse.
package normalize

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/grnforge/grnforge/internal/expression"
	"github.com/grnforge/grnforge/internal/matrix"
)

// ErrNegative is the error for values that have no logarithm.
var ErrNegative = errors.New("negative values cannot be normalised for depth")

// Depths returns each sample's depth, where the median is 1.
//
// It is the sample's sum, with the most expressed genes weighed down to the mean of
// an ordinary one: their own noise would otherwise enter every other gene's values.
func Depths(ctx context.Context, m matrix.Matrix, sampling *expression.Sampling) ([]float64, error) {
	means := make([]float64, len(m.Rows))
	for i, row := range m.Rows {
		for _, value := range sampling.Take(row).Values {
			if value < 0 {
				return nil, ErrNegative
			}
			means[i] += float64(value)
		}
		if means[i] /= float64(sampling.Len); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	// Below a few counts, the noise is that of counting, for which the plain sum is best.
	const ordinaryShare, fewCounts = 0.75, 2
	ordinary := max(positiveQuantile(means, ordinaryShare), fewCounts)
	depths := make([]float64, sampling.Len)
	for i, row := range m.Rows {
		weight := min(1, ordinary/means[i])
		for sample, value := range sampling.NonZeros(sampling.Take(row)) {
			depths[sample] += weight * float64(value)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	median := positiveQuantile(depths, 0.5)
	for sample, depth := range depths {
		if depths[sample] = 1; depth > 0 {
			depths[sample] = depth / median
		}
	}
	return depths, nil
}

// positiveQuantile returns a quantile of the values above zero, or 0 if there are none.
func positiveQuantile(values []float64, share float64) float64 {
	positive := slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return value == 0 })
	if len(positive) == 0 {
		return 0
	}
	slices.Sort(positive)
	return positive[int(share*float64(len(positive)))]
}

// knots is the number of depths at which a gene's trend is computed. Those between are interpolated.
const knots = 12

// Logarithm turns each value x of a sample with depth s into log(1 + x/s).
//
// The logarithm is concave, so the noisier counts of shallow samples come out lower, and all
// genes would still rise with depth. For counts, the trend that a Poisson gene has is divided out.
type Logarithm struct {
	ofCounts bool
	samples  []sample
	depths   [knots]float64
}

type sample struct {
	inverse, logOfOne float32
	// The depth lies a share of the way from one knot to the next.
	knot  int32
	share float32
}

// NewLogarithm prepares the transformation for samples of the given depths.
func NewLogarithm(depths []float64, ofCounts bool) *Logarithm {
	// Samples further from the median than this are corrected as if they were not.
	const widest = 16
	lo, hi := math.Log(max(slices.Min(depths), 1.0/widest)), math.Log(min(slices.Max(depths), widest))
	step := max(hi-lo, 1e-6) / (knots - 1)
	l := &Logarithm{ofCounts: ofCounts, samples: make([]sample, len(depths))}
	for k := range l.depths {
		l.depths[k] = math.Exp(lo + step*float64(k))
	}
	for i, depth := range depths {
		at := min(max((math.Log(depth)-lo)/step, 0), knots-1)
		knot := min(int32(at), knots-2)
		inverse := min(1/depth, math.MaxFloat32)
		l.samples[i] = sample{float32(inverse), float32(math.Log1p(inverse)), knot, float32(at) - float32(knot)}
	}
	return l
}

// Apply transforms a gene's non-zero values in place.
func (l *Logarithm) Apply(row matrix.Row) {
	factors := l.factors(row)
	for k, i := range row.Index {
		s := l.samples[i]
		logged := s.logOfOne
		if value := row.Values[k]; value != 1 {
			logged = float32(math.Log1p(float64(value) * float64(s.inverse)))
		}
		row.Values[k] = logged * (factors[s.knot] + s.share*(factors[s.knot+1]-factors[s.knot]))
	}
}

// factors returns what makes a gene's expected logarithm the same at each knot as at depth 1.
func (l *Logarithm) factors(row matrix.Row) (factors [knots]float32) {
	var sum, pairs float64
	for k, i := range row.Index {
		x, inverse := float64(row.Values[k]), float64(l.samples[i].inverse)
		sum, pairs = sum+x*inverse, pairs+x*(x-1)*inverse*inverse
	}
	if !l.ofCounts || sum == 0 {
		return [knots]float32(slices.Repeat([]float32{1}, knots))
	}
	// The second estimate is the rate where the gene is on, if it is off in other cells.
	mean := sum / float64(len(l.samples))
	rate := max(mean, pairs/sum)
	// A rare gene has little trend to lose, and a large factor would let one shallow cell make its edges.
	const rare = 0.05
	strength := mean / (mean + rare)
	usual := expectedLog(rate, 1)
	for k, depth := range l.depths {
		factors[k] = float32(math.Pow(usual/expectedLog(rate, depth), strength))
	}
	return factors
}

// expectedLog returns the mean of log(1 + x/depth) for a Poisson count x of mean rate·depth.
func expectedLog(rate, depth float64) float64 {
	const nearlyNormal = 30
	mean := rate * depth
	if mean > nearlyNormal {
		return math.Log1p(rate) - rate/(2*depth*(1+rate)*(1+rate))
	}
	sum, p := 0.0, math.Exp(-mean)
	for x := 1.0; x < mean+6*math.Sqrt(mean)+3; x++ {
		p *= mean / x
		sum += p * math.Log1p(x/depth)
	}
	return sum
}

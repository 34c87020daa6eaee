package forest

import (
	"math"

	"github.com/grnforge/grnforge/internal/kernel/split"
)

// subset is some samples, with the buffers to send them through a tree.
type subset struct {
	// members lists the samples in random order, and weights how often each was drawn.
	members []int32
	weights []uint8
	// table has a row of levels for each member. A row ends with its first columns
	// again, so that a vector of neighbours can start at any column.
	table []int8
	// A split moves a node's samples from one of the two lists to the same places in the other.
	lists [2][]split.Sample
}

// span is the places of a node's samples in a subset's list, with their total.
type span struct {
	lo, hi int
	total  split.Sample
}

// spread returns the sum of squares about the mean.
func (s span) spread() float32 {
	return s.total.Squares() - s.total.Sum()*s.total.Sum()/s.total.Weight()
}

func (s span) mean() float32 { return s.total.Sum() / s.total.Weight() }

// plant puts the responses in fixed point, as finely as a byte and their sum allow.
func (s *subset) plant(values []float32) span {
	// Values that are not negative order as their bits do.
	least := uint32(math.MaxUint32)
	for _, sample := range s.members {
		least = min(least, math.Float32bits(values[sample])&^(1<<31))
	}
	weighted := func(i int) float32 {
		return float32((values[s.members[i]] - math.Float32frombits(least)) * float32(s.weights[i]))
	}
	var sum float32
	largest := math.Float32bits(1e-30)
	for i := range s.members {
		sum, largest = sum+weighted(i), max(largest, math.Float32bits(weighted(i))&^(1<<31))
	}
	scale := min(math.MaxUint8/math.Float32frombits(largest), float32(split.MaxSum-len(s.members))/sum)
	root := span{hi: len(s.members)}
	for i, weight := range s.weights {
		sample := split.NewSample(i, weight, uint8(float32(weighted(i)*scale)+0.5))
		s.lists[0][i], root.total = sample, root.total+sample
	}
	return root
}

// part sends the samples of a node at some depth to the two sides of a cut.
func (s *subset) part(n span, depth int, c cut, stride int) (low, high span) {
	lows, total := partition(s.lists[1-depth&1][n.lo:n.hi], s.lists[depth&1][n.lo:n.hi], s.table[c.column:], stride, c.threshold)
	return span{n.lo, n.lo + lows, n.total - total}, span{n.lo + lows, n.hi, total}
}

// partition fills dst from the front with the samples up to the threshold, and from the back with the rest.
// It returns the number of the first kind and the total of the second. It has no branch to mispredict.
//
//go:noinline
func partition(dst, src []split.Sample, levels []int8, stride int, threshold int8) (lows int, total split.Sample) {
	last := len(dst) - 1
	for i, sample := range src {
		above := (int(threshold) - int(levels[sample.Row()*stride])) >> 63
		dst[lows+(last-i)&above] = sample
		total += sample & split.Sample(above)
		lows += 1 + above
	}
	return lows, total
}

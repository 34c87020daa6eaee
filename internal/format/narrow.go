package format

import (
	"math"
	"slices"
)

// narrow converts scores to float32 and keeps their order, ties and signs exactly.
//
// Each becomes the nearest float32 unless that would tie it with another score, with zero
// or with infinity. Those move apart by the fewest steps from one float32 to the next.
func narrow(scores []float64) []float32 {
	sizes := make([]float64, len(scores))
	for i, score := range scores {
		sizes[len(scores)-1-i] = math.Abs(score) // backwards, since a ranking is then sorted already
	}
	slices.Sort(sizes)
	sizes = slices.Compact(sizes)
	moved := spread(sizes)

	narrowed := make([]float32, len(scores))
	for i, score := range scores {
		narrowed[i] = float32(score)
		if size, found := moved[math.Abs(score)]; found {
			narrowed[i] = float32(math.Copysign(float64(size), score))
		}
	}
	return narrowed
}

// spread gives rising sizes rising float32 values, and returns those that are not the nearest.
func spread(sizes []float64) map[float64]float32 {
	// Positive floats are ordered as their bits are.
	largest := math.Float32bits(math.MaxFloat32)
	moved := map[float64]float32{}
	var previous uint32
	for i, size := range sizes {
		if size == 0 {
			continue
		}
		nearest := math.Float32bits(float32(size))
		roomAbove := uint32(len(sizes) - 1 - i)
		previous = min(max(nearest, previous+1), largest-roomAbove)
		if previous != nearest {
			moved[size] = math.Float32frombits(previous)
		}
	}
	return moved
}

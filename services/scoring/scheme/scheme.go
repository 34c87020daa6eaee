// Package scheme turns a measure's strengths into the scores of edges.
//
// A function takes one target's strengths, one for each regulator, in which larger means more alike.
// self is the regulator that is the target itself, or -1; that pair takes no part and scores 0.
// Scores are written to dst, and are never negative.
package scheme

import "math"

// Range is the least and the largest strength of a whole network, by which they are rescaled to [0, 1].
type Range struct{ Least, Most float32 }

// NoRange is the range of no strengths.
var NoRange = Range{math.MaxFloat32, -math.MaxFloat32}

// Include widens the range to hold a target's strengths.
func (r *Range) Include(strengths []float32, self int) {
	least, most := r.Least, r.Most
	for j, strength := range strengths {
		if strength < least && j != self {
			least = strength
		}
		if strength > most && j != self {
			most = strength
		}
	}
	r.Least, r.Most = least, most
}

// Add widens the range to hold another.
func (r *Range) Add(other Range) {
	r.Least, r.Most = min(r.Least, other.Least), max(r.Most, other.Most)
}

// scale maps strengths to weights.
type scale struct{ zero, factor float64 }

func (r Range) scale() scale {
	least, most := float64(r.Least), float64(r.Most)
	if most > least {
		return scale{least, 1 / (most - least)}
	}
	if most == 0 {
		return scale{}
	}
	// All pairs are alike, as the two directions of a lone pair are: each has the weight 1.
	return scale{most - math.Abs(most), 1 / math.Abs(most)}
}

func (s scale) weight(strength float32) float32 {
	return float32(max(0, (float64(strength)-s.zero)*s.factor))
}

// Identity scores a pair by its weight: its rescaled strength.
func (r Range) Identity(dst, strengths []float32, self int) {
	s := r.scale()
	for j, strength := range strengths {
		dst[j] = s.weight(strength)
	}
	if self >= 0 {
		dst[self] = 0
	}
}

// AWE is asymmetric weighting. It scores a pair by its share of the target's weights.
func (r Range) AWE(dst, strengths []float32, self int) {
	r.Identity(dst, strengths, self)
	var sum float64
	for _, weight := range dst {
		sum += float64(weight)
	}
	if sum == 0 {
		return
	}
	for j, weight := range dst {
		dst[j] = float32(float64(weight) / sum)
	}
}

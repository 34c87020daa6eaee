package scheme

import (
	"math"
	"slices"

	"github.com/grnforge/grnforge/internal/kernel/gemm"
	"github.com/grnforge/grnforge/internal/kernel/pairwise"
)

// lineValues is how many values the kernels take at a time.
const lineValues = 32

var infinity = float32(math.Inf(1))

// ARACNE keeps a pair's weight unless some third regulator has weights with both of its genes that are
// larger by more than epsilon (Margolin et al. 2006). among holds the strengths between the regulators.
func (r Range) ARACNE(dst, strengths []float32, self int, among gemm.Dense, epsilon float64) {
	margin := float32(epsilon * (float64(r.Most) - float64(r.Least)))
	links := slices.Clone(strengths)
	if self >= 0 {
		links[self] = -infinity
	}
	// The strongest regulator alone rules out most pairs, and its row is read in order.
	strongest := firstLargest(links)
	s, viaStrongest := r.scale(), among.Row(strongest)
	for j, strength := range links {
		dst[j] = 0
		bar := strength + margin
		if j != self && (viaStrongest[j] <= bar || links[strongest] <= bar) && !pairwise.BothExceed(links, among.Row(j), bar) {
			dst[j] = s.weight(strength)
		}
	}
}

func firstLargest(values []float32) (best int) {
	largest := values[0]
	for k, value := range values {
		if value > largest {
			best, largest = k, value
		}
	}
	return best
}

// Select picks regulators for a target one by one, each with the largest merit: its strength, less its mean
// strength with those picked before (Meyer et al. 2007). It stops when no merit is positive. The
// regulators that are left get the merit 0, and the first, whose merit is its weight, gets +Inf.
func Select(merits, strengths []float32, self int, among gemm.Dense) {
	// sums holds each merit times the number of picks, and -Inf for a regulator that is out.
	// Its padding is out from the start, and spares the kernel a slow tail.
	n := len(strengths)
	padded := (n + lineValues - 1) / lineValues * lineValues
	sums, gains := slices.Repeat([]float32{-infinity}, padded), make([]float32, padded)
	copy(sums, strengths)
	copy(gains, strengths)
	if self >= 0 {
		sums[self] = -infinity
	}
	pick := firstLargest(sums)
	clear(sums[:n])
	clear(merits)
	if pick == self {
		return
	}
	if self >= 0 {
		sums[self] = -infinity
	}
	for picks, merit := 1, infinity; merit > 0; picks++ {
		merits[pick], sums[pick] = merit, -infinity
		losses := among.Data[pick*among.Stride:]
		pick = pairwise.Advance(sums[:min(padded, len(losses))], gains, losses)
		merit = sums[pick] / float32(picks)
	}
}

// MRNET scores a pair by its merit in the selection for the target. If the target is a regulator, merits must
// hold the selection for every regulator, and a pair scores the larger of its merits in the two directions.
func (r Range) MRNET(dst, strengths []float32, self int, among, merits gemm.Dense) {
	if self < 0 {
		Select(dst, strengths, self, among)
	} else {
		for j, merit := range merits.Row(self) {
			// Merits are never negative, so their bits order as they do.
			dst[j] = math.Float32frombits(max(math.Float32bits(merit), math.Float32bits(merits.Data[j*merits.Stride+self])))
		}
	}
	s := r.scale()
	for j, merit := range dst {
		if dst[j] = float32(float64(merit) * s.factor); merit == infinity {
			dst[j] = s.weight(strengths[j])
		}
	}
}

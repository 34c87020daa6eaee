package pairwise

import (
	"math"
	"math/bits"

	"github.com/grnforge/grnforge/internal/kernel"
)

// bothExceedLines searches the whole lines, and returns how many values those are.
func bothExceedLines(a, b []float32, threshold float32) (done int, found bool) {
	switch lines := len(a) / lineFloats; {
	case lines == 0 || kernel.Active == kernel.Plain:
		return 0, false
	case kernel.Active == kernel.AVX512:
		return lines * lineFloats, bothExceedAVX512(&a[0], &b[0], lines, threshold) != 0
	default:
		return lines * lineFloats, bothExceedAVX2(&a[0], &b[0], lines, threshold) != 0
	}
}

// advanceLines advances the whole lines, and returns how many values those are.
func advanceLines(sums, gains, losses []float32) (done, best int) {
	var largest, lanes uint32
	lines := len(sums) / lineFloats
	switch {
	case lines == 0 || kernel.Active == kernel.Plain:
		return 0, 0
	case kernel.Active == kernel.AVX512:
		largest, lanes = advanceAVX512(&sums[0], &gains[0], &losses[0], lines)
	default:
		largest, lanes = advanceAVX2(&sums[0], &gains[0], &losses[0], lines)
	}
	done = lines * lineFloats
	best = done - 1
	for value := math.Float32frombits(largest); lanes != 0; lanes &= lanes - 1 {
		for k := bits.TrailingZeros32(lanes); k < best; k += lineFloats {
			if sums[k] == value {
				best = k
				break
			}
		}
	}
	return done, best
}

func addPowers(p *Powers, panel [][PowerLanes]float64, x []float64) {
	switch kernel.Active {
	case kernel.AVX512:
		addPowersAVX512(&p[0][0], &panel[0][0], &x[0], len(x))
	case kernel.AVX2:
		addPowersAVX2(&p[0][0], &panel[0][0], &x[0], len(x))
	case kernel.Plain:
		addPowersPlain(p, panel, x)
	}
}

func compareChanges(x, y []Changes) (both, opposite int) {
	var totals [2][8]uint64
	switch kernel.Active {
	case kernel.AVX512:
		compareChangesAVX512(&totals, &x[0].Moves[0], &y[0].Moves[0], len(x))
	case kernel.AVX2:
		compareChangesAVX2(&totals, &x[0].Moves[0], &y[0].Moves[0], len(x))
	case kernel.Plain:
		return compareChangesPlain(x, y)
	}
	for lane := range totals[0] {
		both, opposite = both+int(totals[0][lane]), opposite+int(totals[1][lane])
	}
	return both, opposite
}

var warpRows = [...][start + 1]func(costs, panel *float32, count int, x float32){
	kernel.AVX2:   {warpSymmetric1AVX2, warpSymmetric2AVX2, warpAsymmetricAVX2, warpStartAVX2},
	kernel.AVX512: {warpSymmetric1AVX512, warpSymmetric2AVX512, warpAsymmetricAVX512, warpStartAVX512},
}

func warpRow(step Step, costs, ys []Line, x float32) {
	if kernel.Active == kernel.Plain {
		warpRowPlain(step, costs, ys, x)
		return
	}
	warpRows[kernel.Active][step](&costs[0][0], &ys[0][0], len(ys), x)
}

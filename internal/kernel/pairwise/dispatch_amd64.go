package pairwise

import "github.com/grnforge/grnforge/internal/kernel"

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
	switch lines := len(sums) / lineFloats; {
	case lines == 0 || kernel.Active == kernel.Plain:
		return 0, 0
	case kernel.Active == kernel.AVX512:
		return lines * lineFloats, advanceAVX512(&sums[0], &gains[0], &losses[0], lines)
	default:
		return lines * lineFloats, advanceAVX2(&sums[0], &gains[0], &losses[0], lines)
	}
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

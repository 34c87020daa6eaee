//go:build !amd64

package pairwise

func bothExceedLines(_, _ []float32, _ float32) (done int, found bool) { return 0, false }

func advanceLines(_, _, _ []float32) (done, best int) { return 0, 0 }

func addPowers(p *Powers, panel [][PowerLanes]float64, x []float64) { addPowersPlain(p, panel, x) }

func compareChanges(x, y []Changes) (both, opposite int) { return compareChangesPlain(x, y) }

func warpRow(step Step, costs, ys []Line, x float32) { warpRowPlain(step, costs, ys, x) }

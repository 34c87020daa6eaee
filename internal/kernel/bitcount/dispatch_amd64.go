package bitcount

import "github.com/grnforge/grnforge/internal/kernel"

func count(counts *[panelColumns]uint32, panel []byte, rows []uint32) {
	switch kernel.Active {
	case kernel.AVX512:
		countAVX512(&counts[0], &panel[0], &rows[0], len(rows))
	case kernel.AVX2:
		countAVX2(&counts[0], &panel[0], &rows[0], len(rows))
	case kernel.Plain:
		countPlain(counts, panel, rows)
	}
}

func drain(sums []float64, totals, counts []uint32, table []float64) {
	switch kernel.Active {
	case kernel.AVX512, kernel.AVX2:
		drainAVX2(&sums[0], &totals[0], &counts[0], len(counts), &table[0])
	case kernel.Plain:
		drainPlain(sums, totals, counts, table)
	}
}

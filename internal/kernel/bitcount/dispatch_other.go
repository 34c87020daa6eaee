//go:build !amd64

package bitcount

func count(counts *[panelColumns]uint32, panel []byte, rows []uint32) {
	countPlain(counts, panel, rows)
}

func drain(sums []float64, totals, counts []uint32, table []float64) {
	drainPlain(sums, totals, counts, table)
}

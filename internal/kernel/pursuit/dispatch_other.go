//go:build !amd64

package pursuit

func dot(a, b []float32) float32 {
	return dotPlain(a, b)
}

func addScaled(dst []float32, factor float32, x []float32) {
	addScaledPlain(dst, factor, x)
}

func deflate(basis, gram, overlaps []float32, scale, step float32, c, e []float32) {
	deflatePlain(basis, gram, overlaps, scale, step, c, e)
}

func best(gains, c, e []float32, floor float32) int {
	return bestPlain(gains, c, e, floor)
}

func addLargest(sizes, votes, table []float32, rows []uint32, factors []float32) {
	addLargestPlain(sizes, votes, table, rows, factors)
}

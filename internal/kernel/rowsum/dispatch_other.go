//go:build !amd64

package rowsum

func add(dst, factors []float64, factorStride int, rows []float64, stride, count int) {
	addPlain(dst, factors, factorStride, rows, stride, count)
}

//go:build !amd64

package residual

func remove(l Lanewise, matrix []float32, starts []int, weights []float32, along float32) {
	removePlain(l, matrix, starts, weights, along)
}

func gains(dst []float32, l Lanewise, bias []float32, offset, weight, precision float32) {
	gainsPlain(dst, l, bias, offset, weight, precision)
}

package residual

import "github.com/grnforge/grnforge/internal/kernel"

func remove(l Lanewise, matrix []float32, starts []int, weights []float32, along float32) {
	switch kernel.Active {
	case kernel.AVX512:
		removeAVX512(&l.Variance[0], &l.Covariance[0], len(l.Variance), &matrix[0], &starts[0], &weights[0], len(starts), along)
	case kernel.AVX2:
		removeAVX2(&l.Variance[0], &l.Covariance[0], len(l.Variance), &matrix[0], &starts[0], &weights[0], len(starts), along)
	case kernel.Plain:
		removePlain(l, matrix, starts, weights, along)
	}
}

func gains(dst []float32, l Lanewise, bias []float32, offset, weight, precision float32) {
	switch kernel.Active {
	case kernel.AVX512:
		gainsAVX512(&dst[0], &l.Variance[0], &l.Covariance[0], &bias[0], len(dst), offset, weight, precision)
	case kernel.AVX2:
		gainsAVX2(&dst[0], &l.Variance[0], &l.Covariance[0], &bias[0], len(dst), offset, weight, precision)
	case kernel.Plain:
		gainsPlain(dst, l, bias, offset, weight, precision)
	}
}

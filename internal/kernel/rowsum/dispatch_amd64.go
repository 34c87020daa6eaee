package rowsum

import "github.com/grnforge/grnforge/internal/kernel"

func add(dst, factors []float64, factorStride int, rows []float64, stride, count int) {
	switch kernel.Active {
	case kernel.AVX512:
		addAVX512(&dst[0], len(dst), &factors[0], factorStride, &rows[0], stride, count)
	case kernel.AVX2:
		addAVX2(&dst[0], len(dst), &factors[0], factorStride, &rows[0], stride, count)
	case kernel.Plain:
		addPlain(dst, factors, factorStride, rows, stride, count)
	}
}

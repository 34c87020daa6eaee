package pursuit

import (
	"unsafe"

	"github.com/grnforge/grnforge/internal/kernel"
)

func dot(a, b []float32) float32 {
	switch kernel.Active {
	case kernel.AVX512:
		return dotAVX512(&a[0], &b[0], len(a))
	case kernel.AVX2:
		return dotAVX2(&a[0], &b[0], len(a))
	default:
		return dotPlain(a, b)
	}
}

func addScaled(dst []float32, factor float32, x []float32) {
	switch kernel.Active {
	case kernel.AVX512:
		addScaledAVX512(&dst[0], &x[0], factor, len(dst))
	case kernel.AVX2:
		addScaledAVX2(&dst[0], &x[0], factor, len(dst))
	default:
		addScaledPlain(dst, factor, x)
	}
}

func deflate(basis, gram, overlaps []float32, scale, step float32, c, e []float32) {
	switch kernel.Active {
	case kernel.AVX512:
		deflateAVX512(&basis[0], &gram[0], unsafe.SliceData(overlaps), len(overlaps), scale, step, &c[0], &e[0], len(c))
	case kernel.AVX2:
		deflateAVX2(&basis[0], &gram[0], unsafe.SliceData(overlaps), len(overlaps), scale, step, &c[0], &e[0], len(c))
	default:
		deflatePlain(basis, gram, overlaps, scale, step, c, e)
	}
}

func best(gains, c, e []float32, floor float32) int {
	switch kernel.Active {
	case kernel.AVX512:
		return bestAVX512(&gains[0], &c[0], &e[0], floor, len(c))
	case kernel.AVX2:
		return bestAVX2(&gains[0], &c[0], &e[0], floor, len(c))
	default:
		return bestPlain(gains, c, e, floor)
	}
}

func addLargest(sizes, votes, table []float32, rows []uint32, factors []float32) {
	switch kernel.Active {
	case kernel.AVX512:
		addLargestAVX512(&sizes[0], &votes[0], &table[0], &rows[0], &factors[0], len(rows), len(sizes))
	case kernel.AVX2:
		addLargestAVX2(&sizes[0], &votes[0], &table[0], &rows[0], &factors[0], len(rows), len(sizes))
	default:
		addLargestPlain(sizes, votes, table, rows, factors)
	}
}

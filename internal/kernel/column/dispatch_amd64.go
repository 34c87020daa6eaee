package column

import "github.com/grnforge/grnforge/internal/kernel"

func addMix(dst, columns []float32, stride int, factors []float32) {
	switch kernel.Active {
	case kernel.AVX512:
		addMixAVX512(&dst[0], &columns[0], 4*stride, &factors[0], len(factors), 4*len(dst))
	case kernel.AVX2:
		addMixAVX2(&dst[0], &columns[0], 4*stride, &factors[0], len(factors), 4*len(dst))
	case kernel.Plain:
		addMixPlain(dst, columns, stride, factors)
	}
}

func multiply(dst, a, b []float32) {
	switch kernel.Active {
	case kernel.AVX512:
		multiplyAVX512(&dst[0], &a[0], &b[0], 4*len(dst))
	case kernel.AVX2:
		multiplyAVX2(&dst[0], &a[0], &b[0], 4*len(dst))
	case kernel.Plain:
		multiplyPlain(dst, a, b)
	}
}

func hinge(slope, curve, f, label, weight []float32) {
	switch kernel.Active {
	case kernel.AVX512:
		hingeAVX512(&slope[0], &curve[0], &f[0], &label[0], &weight[0], 4*len(slope))
	case kernel.AVX2:
		hingeAVX2(&slope[0], &curve[0], &f[0], &label[0], &weight[0], 4*len(slope))
	case kernel.Plain:
		hingePlain(slope, curve, f, label, weight)
	}
}

func logistic(slope, curve, f, label, weight []float32) {
	switch kernel.Active {
	case kernel.AVX512:
		logisticAVX512(&slope[0], &curve[0], &f[0], &label[0], &weight[0], 4*len(slope))
	case kernel.AVX2:
		logisticAVX2(&slope[0], &curve[0], &f[0], &label[0], &weight[0], 4*len(slope))
	case kernel.Plain:
		logisticPlain(slope, curve, f, label, weight)
	}
}

func dot(a, b []float32) float64 {
	var lanes [16]float32
	switch kernel.Active {
	case kernel.AVX512:
		dotAVX512(&lanes, &a[0], &b[0], 4*len(a))
	case kernel.AVX2:
		dotAVX2(&lanes, &a[0], &b[0], 4*len(a))
	case kernel.Plain:
		return dotPlain(a, b)
	}
	quarter := func(i int) float64 { return float64((lanes[i] + lanes[i+4]) + (lanes[i+8] + lanes[i+12])) }
	return (quarter(0) + quarter(1)) + (quarter(2) + quarter(3))
}

package column

import "math"

func addMixPlain(dst, columns []float32, stride int, factors []float32) {
	for i := 0; i < len(dst); i += 8 {
		to := (*[8]float32)(dst[i:])
		s0, s1, s2, s3, s4, s5, s6, s7 := to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7]
		for j, f := range factors {
			c := (*[8]float32)(columns[j*stride+i:])
			s0, s1, s2, s3 = s0+f*c[0], s1+f*c[1], s2+f*c[2], s3+f*c[3]
			s4, s5, s6, s7 = s4+f*c[4], s5+f*c[5], s6+f*c[6], s7+f*c[7]
		}
		*to = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

func dotPlain(a, b []float32) (sum float64) {
	for i := 0; i < len(a); i += Group {
		x, y := (*[Group]float32)(a[i:]), (*[Group]float32)(b[i:])
		var s0, s1, s2, s3 float32
		for k := 0; k < Group-3; k += 4 {
			s0, s1, s2, s3 = s0+x[k]*y[k], s1+x[k+1]*y[k+1], s2+x[k+2]*y[k+2], s3+x[k+3]*y[k+3]
		}
		sum += float64((s0 + s1) + (s2 + s3))
	}
	return sum
}

func multiplyPlain(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

func hingePlain(slope, curve, f, label, weight []float32) {
	for i := range slope {
		slope[i], curve[i] = 0, 0
		if slack := 1 - label[i]*f[i]; slack > 0 {
			slope[i], curve[i] = -weight[i]*label[i]*slack, weight[i]
		}
	}
}

func logisticPlain(slope, curve, f, label, weight []float32) {
	for i := range slope {
		odds := float32(math.Exp(float64(-max(-60, min(60, f[i])))))
		p := 1 / (1 + odds)
		slope[i], curve[i] = weight[i]*(p-label[i]), odds*p*p*weight[i]
	}
}

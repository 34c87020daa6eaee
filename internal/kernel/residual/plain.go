package residual

import "math"

func removePlain(l Lanewise, matrix []float32, starts []int, weights []float32, along float32) {
	for at := 0; at < len(l.Variance); at += 4 {
		var z0, z1, z2, z3 float32
		for j, start := range starts {
			row, w := (*[4]float32)(matrix[start+at:]), weights[j]
			z0, z1, z2, z3 = z0+w*row[0], z1+w*row[1], z2+w*row[2], z3+w*row[3]
		}
		v, c := (*[4]float32)(l.Variance[at:]), (*[4]float32)(l.Covariance[at:])
		v[0], v[1], v[2], v[3] = v[0]-z0*z0, v[1]-z1*z1, v[2]-z2*z2, v[3]-z3*z3
		c[0], c[1], c[2], c[3] = c[0]-along*z0, c[1]-along*z1, c[2]-along*z2, c[3]-along*z3
	}
}

func gainsPlain(dst []float32, l Lanewise, bias []float32, offset, weight, precision float32) {
	for i, v := range l.Variance {
		if v < Floor {
			v = Floor
		}
		left := 1 - precision*l.Covariance[i]*l.Covariance[i]/v
		if left < Floor {
			left = Floor
		}
		dst[i] = bias[i] + offset - weight*ln(left) - ln(v)/2
	}
}

// ln splits x into 2^e · m with m within a factor √2 of 1, and sums the series of 2 artanh((m-1) / (m+1)).
func ln(x float32) float32 {
	const sqrtHalf = 0x3f3504f3
	bits := int32(math.Float32bits(x))
	e := (bits - sqrtHalf) >> 23
	m := math.Float32frombits(uint32(bits - e<<23))
	s := (m - 1) / (m + 1)
	q := s * s
	return float32(e)*math.Ln2 + s*(2+q*(2./3+q*(2./5+q*(2./7))))
}

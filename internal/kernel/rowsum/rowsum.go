// Package rowsum adds weighted rows of a float64 matrix to a vector. It serves the
// least-squares fits whose normal equations are too ill-conditioned for package gemm.
package rowsum

//go:generate go run -C ../gen ./rowsum -out ../rowsum/add_amd64.s -stubs ../rowsum/add_amd64.go -pkg rowsum

// Unit divides the length of every destination.
const Unit = 16

// Padded rounds a length up to a multiple of Unit.
func Padded(length int) int { return (length + Unit - 1) / Unit * Unit }

// Add adds factors[k*factorStride] times the row that starts at rows[k*stride] to dst, for k from 0 to count-1 in turn.
func Add(dst, factors []float64, factorStride int, rows []float64, stride, count int) {
	if len(dst)%Unit != 0 {
		panic("rowsum: the destination is not padded")
	}
	if count > 0 && len(dst) > 0 {
		_, _ = factors[(count-1)*factorStride], rows[(count-1)*stride+len(dst)-1]
		add(dst, factors, factorStride, rows, stride, count)
	}
}

func addPlain(dst, factors []float64, factorStride int, rows []float64, stride, count int) {
	for col := 0; col < len(dst); col += 8 {
		d := (*[8]float64)(dst[col:])
		s0, s1, s2, s3, s4, s5, s6, s7 := d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7]
		for k := range count {
			f, r := factors[k*factorStride], (*[8]float64)(rows[k*stride+col:])
			s0, s1, s2, s3 = s0+f*r[0], s1+f*r[1], s2+f*r[2], s3+f*r[3]
			s4, s5, s6, s7 = s4+f*r[4], s5+f*r[5], s6+f*r[6], s7+f*r[7]
		}
		*d = [8]float64{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

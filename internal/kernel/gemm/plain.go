package gemm

// denseTilePlain adds a·panel to a whole tile, in 2 × 4 pieces that stay in registers.
func denseTilePlain(c, a Dense, panel []float32) {
	for j := 0; j < PanelRows; j += 4 {
		for i := 0; i < tileRows; i += 2 {
			addPiece((*[4]float32)(c.Row(i)[j:]), (*[4]float32)(c.Row(i + 1)[j:]), a.Row(i), a.Row(i+1), panel[j:])
		}
	}
}

func addPiece(c0, c1 *[4]float32, a0, a1, panel []float32) {
	var s0, s1, s2, s3, t0, t1, t2, t3 float32
	a1 = a1[:len(a0)]
	for k, x := range a0 {
		y, b := a1[k], panel[k*PanelRows:k*PanelRows+4:k*PanelRows+4]
		s0, t0 = s0+x*b[0], t0+y*b[0]
		s1, t1 = s1+x*b[1], t1+y*b[1]
		s2, t2 = s2+x*b[2], t2+y*b[2]
		s3, t3 = s3+x*b[3], t3+y*b[3]
	}
	*c0 = [4]float32{c0[0] + s0, c0[1] + s1, c0[2] + s2, c0[3] + s3}
	*c1 = [4]float32{c1[0] + t0, c1[1] + t1, c1[2] + t2, c1[3] + t3}
}

// sparseRowPlain adds to c the lines of the panel that index names, weighted by values.
func sparseRowPlain(c *[PanelRows]float32, index []uint16, values, panel []float32) {
	for j := 0; j < PanelRows; j += 8 {
		var s0, s1, s2, s3, s4, s5, s6, s7 float32
		for k, x := range values {
			b := (*[8]float32)(panel[int(index[k])*PanelRows+j:])
			s0, s1, s2, s3 = s0+x*b[0], s1+x*b[1], s2+x*b[2], s3+x*b[3]
			s4, s5, s6, s7 = s4+x*b[4], s5+x*b[5], s6+x*b[6], s7+x*b[7]
		}
		for k, sum := range [8]float32{s0, s1, s2, s3, s4, s5, s6, s7} {
			c[j+k] += sum
		}
	}
}

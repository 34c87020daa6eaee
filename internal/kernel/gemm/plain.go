package gemm

// denseTilePlain adds a·panel to a whole tile, in 3 × 2 pieces that stay in registers.
func denseTilePlain(c, a Dense, panel []float32) {
	// So few lines of the panel stay in the first-level cache while the pieces walk down them.
	const lines = 128
	for k := 0; k < a.Cols; k += lines {
		depth := min(lines, a.Cols-k)
		for i := 0; i < tileRows; i += 3 {
			c0, c1, c2 := c.Row(i), c.Row(i+1), c.Row(i+2)
			a0, a1, a2 := a.Row(i)[k:k+depth], a.Row(i + 1)[k:], a.Row(i + 2)[k:]
			for j := 0; j < PanelRows; j += 2 {
				r0, r1, s0, s1, t0, t1 := piece(a0, a1, a2, panel[k*PanelRows+j:])
				c0[j], c1[j], c2[j] = c0[j]+r0, c1[j]+s0, c2[j]+t0
				c0[j+1], c1[j+1], c2[j+1] = c0[j+1]+r1, c1[j+1]+s1, c2[j+1]+t1
			}
		}
	}
}

// piece returns the dot products of three rows with the first two columns of the panel.
func piece(a0, a1, a2, panel []float32) (r0, r1, s0, s1, t0, t1 float32) {
	a1, a2 = a1[:len(a0)], a2[:len(a0)]
	for k, x := range a0 {
		y, z, b0, b1 := a1[k], a2[k], panel[k*PanelRows], panel[k*PanelRows+1]
		r0, s0, t0 = r0+x*b0, s0+y*b0, t0+z*b0
		r1, s1, t1 = r1+x*b1, s1+y*b1, t1+z*b1
	}
	return r0, r1, s0, s1, t0, t1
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

package pursuit

func dotPlain(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
	}
	return s0 + s1 + (s2 + s3)
}

func addScaledPlain(dst []float32, factor float32, x []float32) {
	for ; len(dst) >= 4 && len(x) >= 4; dst, x = dst[4:], x[4:] {
		dst[0], dst[1], dst[2], dst[3] = dst[0]+factor*x[0], dst[1]+factor*x[1], dst[2]+factor*x[2], dst[3]+factor*x[3]
	}
}

func deflatePlain(basis, gram, overlaps []float32, scale, step float32, c, e []float32) {
	n := len(c)
	for j := 0; j < n; j += 4 {
		g, at := (*[4]float32)(gram[j:]), j
		u0, u1, u2, u3 := g[0], g[1], g[2], g[3]
		for _, overlap := range overlaps {
			b := (*[4]float32)(basis[at:])
			u0, u1, u2, u3 = u0-overlap*b[0], u1-overlap*b[1], u2-overlap*b[2], u3-overlap*b[3]
			at += n
		}
		u0, u1, u2, u3 = scale*u0, scale*u1, scale*u2, scale*u3
		u, cs, es := (*[4]float32)(basis[at:]), (*[4]float32)(c[j:]), (*[4]float32)(e[j:])
		u[0], u[1], u[2], u[3] = u0, u1, u2, u3
		cs[0], cs[1], cs[2], cs[3] = cs[0]-step*u0, cs[1]-step*u1, cs[2]-step*u2, cs[3]-step*u3
		es[0], es[1], es[2], es[3] = es[0]-u0*u0, es[1]-u1*u1, es[2]-u2*u2, es[3]-u3*u3
	}
}

func bestPlain(gains, c, e []float32, floor float32) int {
	gains, e = gains[:len(c)], e[:len(c)]
	first, top := 0, float32(0)
	for j, value := range c {
		divisor := e[j]
		if divisor < floor {
			divisor = floor
		}
		if gains[j] = value * value / divisor; gains[j] > top {
			first, top = j, gains[j]
		}
	}
	return first
}

func addLargestPlain(sizes, votes, table []float32, rows []uint32, factors []float32) {
	for j := 0; j < len(sizes); j += 2 {
		var high0, low0, high1, low1 float32
		for i, row := range rows {
			pair := (*[2]float32)(table[int(row)*len(sizes)+j:])
			p0, p1 := factors[i]*pair[0], factors[i]*pair[1]
			high0, low0, high1, low1 = max(high0, p0), min(low0, p0), max(high1, p1), min(low1, p1)
		}
		sizes[j], sizes[j+1] = sizes[j]+max(high0, -low0), sizes[j+1]+max(high1, -low1)
		votes[j], votes[j+1] = votes[j]+(high0+low0), votes[j+1]+(high1+low1)
	}
}

package neuron

import "math"

func (p *Population) stepPlain(length float32, drive []float32, seen []Observation) {
	parameters := p.parameters
	for b := range p.errors {
		levels, errors := p.levels[b*p.genes:][:p.genes], &p.errors[b]
		for gene, o := range seen {
			var z block
			weigh(&z, parameters, levels, drive)
			logistic(&z)
			own, next, rate, decay := &levels[gene], &p.next[b*p.genes+gene], &parameters[Rate], &parameters[Decay]
			for lane := range Lanes {
				level := own[lane] + length*rate[lane]*(z[lane]-decay[lane]*own[lane])
				residual := o.Level - level
				next[lane] = level + o.Gain*residual
				errors[lane] += o.Weight * residual * residual
			}
			parameters = parameters[Weights+len(levels)+len(drive):]
		}
	}
}

// weigh sums a gene's inputs, for as many lanes at a time as there are registers.
func weigh(z *block, parameters, levels []block, drive []float32) {
	weights, driven := parameters[Weights:][:len(levels)], parameters[Weights+len(levels):][:len(drive)]
	for lane := 0; lane <= Lanes-8; lane += 8 {
		s := (*[8]float32)(parameters[Basal][lane:])
		s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		for j := range levels {
			w, e := (*[8]float32)(weights[j][lane:]), (*[8]float32)(levels[j][lane:])
			s0, s1, s2, s3 = s0+w[0]*e[0], s1+w[1]*e[1], s2+w[2]*e[2], s3+w[3]*e[3]
			s4, s5, s6, s7 = s4+w[4]*e[4], s5+w[5]*e[5], s6+w[6]*e[6], s7+w[7]*e[7]
		}
		for j, e := range drive {
			w := (*[8]float32)(driven[j][lane:])
			s0, s1, s2, s3 = s0+w[0]*e, s1+w[1]*e, s2+w[2]*e, s3+w[3]*e
			s4, s5, s6, s7 = s4+w[4]*e, s5+w[5]*e, s6+w[6]*e, s7+w[7]*e
		}
		*(*[8]float32)(z[lane:]) = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

// logistic writes exp(-z) as 2^(n+f), with n whole and |f| ≤ 1/2, and takes 2^f from its Taylor series.
func logistic(z *block) {
	const (
		// limit keeps every level far above the subnormal numbers, which are slow.
		limit = 30
		// Adding rounder leaves the nearest whole number in a float32's last bits.
		rounder = 3 << 22
		c1      = math.Ln2
		c2      = c1 * c1 / 2
		c3      = c2 * c1 / 3
		c4      = c3 * c1 / 4
		c5      = c4 * c1 / 5
	)
	for lane := range Lanes {
		t := z[lane] * -math.Log2E
		if t < -limit {
			t = -limit
		} else if t > limit {
			t = limit
		}
		whole := t + rounder
		f := t - (whole - rounder)
		square := f * f
		power := 1 + c1*f + square*(c2+c3*f+square*(c4+c5*f))
		z[lane] = 1 / (1 + math.Float32frombits(math.Float32bits(power)+math.Float32bits(whole)<<23))
	}
}

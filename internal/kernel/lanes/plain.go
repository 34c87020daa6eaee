package lanes

import "math"

// Products are converted to float32 so that no compiler fuses them with an addition, which would change the bits.

func magnitudePlain(sum *Floats, residuals []Floats) {
	for i := range residuals {
		for l, r := range &residuals[i] {
			sum[l] += math.Float32frombits(math.Float32bits(r) &^ (1 << 31))
		}
	}
}

func packPlain(dst []Packed, residuals []Floats, scale *Floats, bag []int32) {
	for i := range residuals {
		for l, r := range &residuals[i] {
			dst[i][l] = (int32(math.RoundToEven(float64(r*scale[l])))<<countBits | 1) & bag[i]
		}
	}
}

func keepPlain(total *Packed, dst, src []Packed, labels []Labels, node int) {
	for i := range src {
		for l, value := range &src[i] {
			value &= (int32(labels[i][l]^uint8(node)) - 1) >> 31
			dst[i][l] = value
			total[l] += value
		}
	}
}

func updatePlain(gain *Floats, residuals, steps []Floats, labels []Labels, bag []int32) {
	for i := range residuals {
		for l, before := range &residuals[i] {
			step := steps[labels[i][l]][l]
			after := before - step
			residuals[i][l] = after
			if bag[i] == HeldOut {
				gain[l] += float32((before + after) * step)
			}
		}
	}
}

func scanPlain(s *Search, packed []Packed, w *Walks, chosen []int32) {
	for _, walk := range chosen {
		ends, rows := w.walk(int(walk))
		var side Packed
		visited := uint16(0)
		for cut, end := range ends {
			addBin(&side, packed, rows[visited:end])
			visited = end
			for l, total := range &side {
				sum, count := Unpack(total)
				if square, sizes := s.parts(l, sum, count); s.isNear(l, square, sizes) {
					s.offer(l, square, sizes, walk, cut)
				}
			}
		}
	}
}

func gatherPlain(sides []Total, packed []Packed, w *Walks, chosen []int32) {
	for _, walk := range chosen {
		ends, rows := w.walk(int(walk))
		var side Packed
		visited := uint16(0)
		for cut, end := range ends {
			addBin(&side, packed, rows[visited:end])
			visited = end
			sides[cut].Add(&side)
		}
		sides = sides[len(ends):]
	}
}

func addBin(side *Packed, packed []Packed, rows []uint16) {
	for ; len(rows) >= Stride; rows = rows[Stride:] {
		addRows(side, &packed[rows[0]/rowScale], &packed[rows[1]/rowScale], &packed[rows[2]/rowScale], &packed[rows[3]/rowScale])
	}
}

func addRows(sum, a, b, c, d *Packed) {
	for l := 0; l < Width; l += 4 {
		sum[l] += a[l] + b[l] + c[l] + d[l]
		sum[l+1] += a[l+1] + b[l+1] + c[l+1] + d[l+1]
		sum[l+2] += a[l+2] + b[l+2] + c[l+2] + d[l+2]
		sum[l+3] += a[l+3] + b[l+3] + c[l+3] + d[l+3]
	}
}

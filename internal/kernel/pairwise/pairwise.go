// Package pairwise holds the inner loops of the pairwise measures and their scoring schemes.
package pairwise

import "math"

//go:generate go run -C ../gen ./pairwise -out ../pairwise/pairwise_amd64.s -stubs ../pairwise/stubs_amd64.go -pkg pairwise

const (
	// WarpLanes is how many genes are warped against one at a time.
	WarpLanes = 32
	// PowerLanes is how many genes' distances from one are summed at a time.
	PowerLanes = 16
	// lineFloats is how many values of a list the vector kernels take at a time.
	lineFloats = 32
)

// BothExceed reports whether a[k] and b[k] are both above the threshold for some k.
func BothExceed(a, b []float32, threshold float32) bool {
	b = b[:len(a)]
	done, found := bothExceedLines(a, b, threshold)
	if found {
		return true
	}
	for k := done; k < len(a); k++ {
		if a[k] > threshold && b[k] > threshold {
			return true
		}
	}
	return false
}

// Advance adds gains[k] - losses[k] to each sums[k], and returns the position of the first largest sum.
func Advance(sums, gains, losses []float32) int {
	gains, losses = gains[:len(sums)], losses[:len(sums)]
	done, best := advanceLines(sums, gains, losses)
	if done == 0 {
		sums[0] += gains[0] - losses[0]
		done = 1
	}
	largest := sums[best]
	for k := done; k < len(sums); k++ {
		sum := sums[k] + (gains[k] - losses[k])
		sums[k] = sum
		if sum > largest {
			best, largest = k, sum
		}
	}
	return best
}

// Powers holds each lane's sums of |d|, d² and d¹⁰. A float32 could not hold the tenth power of a read count.
type Powers [3][PowerLanes]float64

// Add takes in the differences d between each x[k] and the lanes of panel[k]. There must be at least one.
func (p *Powers) Add(panel [][PowerLanes]float64, x []float64) { addPowers(p, panel[:len(x)], x) }

func addPowersPlain(p *Powers, panel [][PowerLanes]float64, x []float64) {
	for lane := 0; lane < PowerLanes; lane += 2 {
		a1, a2, a10, b1, b2, b10 := p[0][lane], p[1][lane], p[2][lane], p[0][lane+1], p[1][lane+1], p[2][lane+1]
		for k, value := range x {
			a, b := math.Abs(value-panel[k][lane]), math.Abs(value-panel[k][lane+1])
			aa, bb := a*a, b*b
			a5, b5 := aa*aa*a, bb*bb*b
			a1, a2, a10, b1, b2, b10 = a1+a, a2+aa, a10+a5*a5, b1+b, b2+bb, b10+b5*b5
		}
		p[0][lane], p[1][lane], p[2][lane], p[0][lane+1], p[1][lane+1], p[2][lane+1] = a1, a2, a10, b1, b2, b10
	}
}

// Package column holds the sums and losses that fit a linear model whose
// examples are stored by column. Every length is a positive multiple of Group.
package column

//go:generate go run -C ../gen ./column -out ../column/column_amd64.s -stubs ../column/stubs_amd64.go -pkg column

// Group is the number of values that the kernels take at a time.
const Group = 64

// Padded returns the least length that holds n values.
func Padded(n int) int { return max(1, (n+Group-1)/Group) * Group }

// AddMix adds factors[j] times columns[j*stride:] to dst, for each j.
func AddMix(dst, columns []float32, stride int, factors []float32) {
	check(dst, columns[(len(factors)-1)*stride:])
	addMix(dst, columns, stride, factors)
}

// Dot returns the sum of the products of a and the start of b.
func Dot(a, b []float32) float64 {
	check(a, b)
	return dot(a, b)
}

// Multiply sets dst to the products of a and b.
func Multiply(dst, a, b []float32) {
	check(dst, a, b)
	multiply(dst, a, b)
}

// Loss sets slope and curve to the first and second derivative, in f, of each example's loss times its weight.
type Loss func(slope, curve, f, label, weight []float32)

// Hinge is the Loss ½ max(0, 1 - label·f)², for labels of 1 and -1.
func Hinge(slope, curve, f, label, weight []float32) {
	check(slope, curve, f, label, weight)
	hinge(slope, curve, f, label, weight)
}

// Logistic is the cross-entropy Loss of p = 1 / (1 + e^-f), for labels from 0 to 1. Its slope
// is p - label and its curve p(1 - p), which stays exact where p rounds to 1. f is held within ±60.
func Logistic(slope, curve, f, label, weight []float32) {
	check(slope, curve, f, label, weight)
	logistic(slope, curve, f, label, weight)
}

func check(first []float32, others ...[]float32) {
	if len(first) == 0 || len(first)%Group != 0 {
		panic("column: a length is not a positive multiple of Group")
	}
	for _, other := range others {
		if len(other) < len(first) {
			panic("column: a column is too short")
		}
	}
}

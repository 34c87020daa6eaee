// Package residual conditions many normal variables on a few, and scores what
// each of them still tells of a target. Every variable is a lane of its own.
package residual

//go:generate go run -C ../gen ./residual -out ../residual/residual_amd64.s -stubs ../residual/stubs_amd64.go -pkg residual

const (
	// Lanes is the multiple of which all rows are long.
	Lanes = 64
	// Floor is the least variance, and the least unexplained share, that float32 tells from none.
	Floor = 1e-6
)

// Lanewise holds, for each variable, its variance and its covariance with the target.
type Lanewise struct{ Variance, Covariance []float32 }

// Remove conditions on one factor of variance 1. The variables' covariances with it are
// z = Σ weights[j] · matrix[starts[j]:], and the target's is along:
//
//	Variance -= z²,  Covariance -= along · z
func (l Lanewise) Remove(matrix []float32, starts []int, weights []float32, along float32) {
	l.check()
	for _, start := range starts {
		_ = matrix[start:][len(l.Variance)-1]
	}
	remove(l, matrix, starts, weights[:len(starts)], along)
}

// Gains writes, with v = max(Variance, Floor),
//
//	bias + offset - weight · ln(max(1 - precision · Covariance² / v, Floor)) - ln(v) / 2
func (l Lanewise) Gains(dst, bias []float32, offset, weight, precision float32) {
	l.check()
	gains(dst[:len(l.Variance)], l, bias[:len(l.Variance)], offset, weight, precision)
}

func (l Lanewise) check() {
	if n := len(l.Variance); n == 0 || n%Lanes != 0 || len(l.Covariance) != n {
		panic("residual: the lengths are not one multiple of Lanes")
	}
}

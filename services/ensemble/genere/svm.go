package genere

import (
	"github.com/grnforge/grnforge/internal/kernel/column"
	"github.com/grnforge/grnforge/services/ensemble/newton"
)

// cost is liblinear's C.
const cost = 1

// machine trains one linear SVM after another on the same n positives and a new bag of n negatives:
//
//	minimise ½‖θ‖² + C Σ max(0, 1 - y θᵀq)²
//
// where q ends with a constant 1. It then scales the SVM to probabilities by Platt's method.
// Each fit starts from the last one's solution, which is near.
type machine struct {
	n          int
	svm, platt *newton.Problem
	theta      []float64
	// sigmoid is the slope and intercept of the log-odds in the SVM's value.
	sigmoid []float64
	// yes and spread hold each example's probability p, and p(1 - p).
	yes, spread, zeros []float32
}

func newMachine(n, features int) *machine {
	m := &machine{
		n: n, svm: newton.New(2*n, features+1), platt: newton.New(2*n, 2),
		theta: make([]float64, features+1), sigmoid: make([]float64, 2),
	}
	size := len(m.svm.Label)
	m.yes, m.spread, m.zeros = make([]float32, size), make([]float32, size), make([]float32, size)
	for i := range 2 * n {
		m.svm.Column(features)[i], m.svm.Weight[i], m.svm.Label[i] = 1, 2*cost, 1
		m.platt.Column(1)[i], m.platt.Weight[i], m.platt.Label[i] = 1, 1, float32(n+1)/float32(n+2)
		if i >= n {
			m.svm.Label[i], m.platt.Label[i] = -1, 1/float32(n+2)
		}
	}
	return m
}

func (m *machine) fitSVM() { m.svm.Minimize(m.theta, column.Hinge, 1) }

// fit trains on the examples that are set, and returns the log-odds as a linear function.
func (m *machine) fit() []float64 {
	const plattPenalty = 1e-6 // only keeps the problem definite
	m.fitSVM()
	copy(m.platt.Column(0), m.svm.Fitted)
	m.platt.Minimize(m.sigmoid, column.Logistic, plattPenalty)
	column.Logistic(m.yes, m.spread, m.platt.Fitted, m.zeros, m.platt.Weight)
	logOdds := make([]float64, len(m.theta))
	for j, c := range m.theta {
		logOdds[j] = m.sigmoid[0] * c
	}
	logOdds[len(logOdds)-1] += m.sigmoid[1]
	return logOdds
}

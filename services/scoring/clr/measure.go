package clr

import "math"

// GaussianMI replaces each correlation r by the mutual information, in nats, of
// two jointly normal genes, capped so that duplicate genes stay finite:
//
//	I = -ln(1 - min(r², 0.999999)) / 2
func GaussianMI(correlations []float32) {
	for i, r := range correlations {
		correlations[i] = float32(-0.5 * math.Log1p(-min(float64(r)*float64(r), 0.999999)))
	}
}

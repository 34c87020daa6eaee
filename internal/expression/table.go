// Package expression holds an expression matrix together with its labels.
package expression

import "github.com/grnforge/grnforge/internal/matrix"

// The largest table that is accepted. A gene's values, and a few
// statistics for every gene, must each fit in one 8 MiB part.
const (
	MaxGenes   = 1 << 18
	MaxSamples = 1 << 21
)

// Table is the expression of genes in samples. All values are finite.
type Table struct {
	// Genes names the rows of Values. Names are distinct and not empty.
	Genes []string
	// Samples names the columns of Values. It is nil when the source has no sample names.
	Samples []string
	// Series names each sample's time series. It is nil when the samples form one series or none.
	Series []string
	// Times holds each sample's time, NaN for a steady state. It is nil when no sample has one.
	Times  []float64
	Values matrix.Matrix
}

package profile

import (
	"math"

	"github.com/grnforge/grnforge/internal/matrix"
)

// Transform replaces each gene's values by a rising function of them.
type Transform int

const (
	// None keeps the values.
	None Transform = iota
	// Rank gives ranks, with ties at their mean. Pearson's r of ranks is Spearman's.
	Rank
	// Normal gives van der Waerden's scores: the normal quantile at rank / (samples + 1).
	Normal
)

// Apply returns the transformed rows of m. A row that has zeros is then shifted
// so that they stay zero, and sparse rows share their Index with m.
func (t Transform) Apply(m matrix.Matrix) matrix.Matrix {
	if t == None {
		return m
	}
	scores := t.scores(m.Cols)
	out := matrix.Matrix{Cols: m.Cols, Rows: make([]matrix.Row, len(m.Rows))}
	var order sorter
	for i, row := range m.Rows {
		values := make([]float32, len(row.Values))
		score(values, order.nonZeros(row.Values), scores, m.Cols)
		out.Rows[i] = matrix.Row{Index: row.Index, Values: values}
	}
	return out
}

// scores tabulates t: a tie over the sorted places lo to hi-1 scores entry lo+hi.
func (t Transform) scores(samples int) []float32 {
	scores := make([]float32, 2*samples)
	for k := range scores {
		rank := float64(k+1) / 2
		if t == Normal {
			scores[k] = float32(math.Sqrt2 * math.Erfinv(2*rank/float64(samples+1)-1))
		} else {
			scores[k] = float32(rank)
		}
	}
	return scores
}

// score writes the score of each sorted non-zero entry to its place in dst.
func score(dst []float32, sorted []entry, scores []float32, samples int) {
	zeros, negatives := samples-len(sorted), 0
	var shift float32
	if zeros > 0 {
		for negatives < len(sorted) && sorted[negatives].key < zeroKey {
			negatives++
		}
		shift = scores[2*negatives+zeros]
	}
	for lo := 0; lo < len(sorted); {
		hi := lo + 1
		for hi < len(sorted) && sorted[hi].key == sorted[lo].key {
			hi++
		}
		place := lo + hi
		if lo >= negatives {
			place += 2 * zeros
		}
		for ; lo < hi; lo++ {
			dst[sorted[lo].place] = scores[place] - shift
		}
	}
}

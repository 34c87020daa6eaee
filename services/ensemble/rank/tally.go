package rank

import (
	"math"

	"github.com/grnforge/grnforge/internal/best"
	"github.com/grnforge/grnforge/internal/matrix"
)

// tally sums the members' gains. It holds only the pairs that a member has ranked.
type tally struct {
	rows   [][]cell // each by rising column
	merged []cell
}

type cell struct {
	gain float64
	vote float32
	col  uint32
}

func newTally(rows int) *tally { return &tally{rows: make([][]cell, rows)} }

// add takes in the gain of each of a member's entries.
func (t *tally) add(entries best.Entries, gains []float64) {
	for i, old := range t.rows {
		merged, rest := t.merged[:0], old
		for k := entries.Starts[i]; k < entries.Starts[i+1]; k++ {
			c := cell{col: entries.Cols[k]}
			for len(rest) > 0 && rest[0].col < c.col {
				merged, rest = append(merged, rest[0]), rest[1:]
			}
			if len(rest) > 0 && rest[0].col == c.col {
				c, rest = rest[0], rest[1:]
			}
			c.gain += gains[k]
			c.vote += float32(math.Copysign(gains[k], float64(entries.Values[k])))
			merged = append(merged, c)
		}
		merged = append(merged, rest...)
		if len(merged) > len(old) {
			t.rows[i] = make([]cell, len(merged))
		}
		copy(t.rows[i], merged)
		t.merged = merged
	}
}

// drain returns (base + gain) / weight for each pair, signed by its vote, and empties the tally.
func (t *tally) drain(cols int, base, weight float64) matrix.Matrix {
	m := matrix.Matrix{Cols: cols, Rows: make([]matrix.Row, len(t.rows))}
	for i, cells := range t.rows {
		row := matrix.Row{Index: make([]uint32, len(cells)), Values: make([]float32, len(cells))}
		for k, c := range cells {
			row.Index[k], row.Values[k] = c.col, float32(math.Copysign((base+c.gain)/weight, float64(c.vote)))
		}
		m.Rows[i], t.rows[i] = row, nil
	}
	return m
}

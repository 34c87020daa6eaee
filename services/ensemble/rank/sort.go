package rank

import (
	"iter"
	"math"
	"slices"

	"github.com/grnforge/grnforge/internal/best"
	"github.com/grnforge/grnforge/internal/matrix"
	"github.com/grnforge/grnforge/internal/network"
)

// Edges yields the entries of a score matrix as edges, best first, in runs of
// at most size. regulators and targets give the gene of each column and row.
// Each of the annotations, which have the shape of the scores, gives a further column.
func Edges(entries best.Entries, regulators, targets []uint32, annotations []matrix.Matrix, size int) iter.Seq[network.Edges] {
	return func(yield func(network.Edges) bool) {
		// One record for each entry, so that the walk in sorted order misses the cache once an edge.
		type edge struct {
			col, row uint32
			sign     int32
		}
		byPosition := make([]edge, len(entries.Cols))
		for row := range targets {
			for k := entries.Starts[row]; k < entries.Starts[row+1]; k++ {
				byPosition[k] = edge{entries.Cols[k], uint32(row), int32(math.Float32bits(entries.Values[k]))>>31 | 1}
			}
		}
		for items := range slices.Chunk(new(best.Sorter).Sort(entries.Values), size) {
			n := len(items)
			run := network.Edges{Regulator: make([]uint32, n), Target: make([]uint32, n), Importance: make([]float32, n), Sign: make([]int32, n)}
			for range annotations {
				run.Further = append(run.Further, make([]float32, n))
			}
			for i, item := range items {
				e := byPosition[item.Position()]
				run.Regulator[i], run.Target[i], run.Importance[i], run.Sign[i] = regulators[e.col], targets[e.row], item.Magnitude(), e.sign
				for a, values := range annotations {
					run.Further[a][i] = values.At(int(e.row), int(e.col))
				}
			}
			if !yield(run) {
				return
			}
		}
	}
}

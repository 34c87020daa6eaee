// Package genemajor gathers a matrix gene by gene from entries in any order, in little more memory than the result takes.
package genemajor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/grnforge/grnforge/internal/format"
	"github.com/grnforge/grnforge/internal/matrix"
)

// Builder receives the entries of a matrix twice: to count them, and to store them.
type Builder struct {
	samples int
	counts  []int
	// total counts the entries, and checked is how many are known to fit.
	total, checked int
	rows           []matrix.Row // nil while counting
}

// Build calls scan twice, which must add the same entries each time. Entries in one place are summed, as SciPy does.
func Build(genes []string, samples int, scan func(*Builder) error) (matrix.Matrix, error) {
	if err := format.CheckShape(len(genes), samples); err != nil {
		return matrix.Matrix{}, err
	}
	b := &Builder{samples: samples, counts: make([]int, len(genes))}
	if err := scan(b); err != nil {
		return matrix.Matrix{}, err
	}
	var err error
	if b.rows, err = format.NewRows(b.counts, samples); err != nil {
		return matrix.Matrix{}, err
	}
	if err := scan(b); err != nil {
		return matrix.Matrix{}, err
	}
	m := matrix.Matrix{Cols: samples, Rows: b.rows}
	for gene := range m.Rows {
		if !m.IsDense(gene) {
			sortRow(&m.Rows[gene])
		}
		if err := format.CheckFinite(m.Rows[gene].Values); err != nil {
			return matrix.Matrix{}, fmt.Errorf("gene %q: %w", genes[gene], err)
		}
	}
	return m, nil
}

// Counting reports whether this is the first scan, in which a value matters only as far as it is not zero.
func (b *Builder) Counting() bool { return b.rows == nil }

// Err reports that the entries so far are too many. A scan that cannot know their number in advance should ask now and then.
func (b *Builder) Err() error {
	const step = 1 << 22 // asking for the limit stops all goroutines
	if b.total < b.checked+step {
		return nil
	}
	b.checked = b.total
	return format.CheckValues(b.total)
}

// Add adds an entry, whose gene and sample must be in range.
func (b *Builder) Add(gene, sample int, value float32) {
	if value == 0 {
		return
	}
	if b.Counting() {
		b.counts[gene]++
		b.total++
	} else if row := &b.rows[gene]; row.Index == nil {
		row.Values[sample] += value
	} else {
		row.Index, row.Values = append(row.Index, uint32(sample)), append(row.Values, value)
	}
}

// sortRow makes a sparse row's samples rise, each once.
func sortRow(row *matrix.Row) {
	rising := true
	for i := 1; i < len(row.Index) && rising; i++ {
		rising = row.Index[i-1] < row.Index[i]
	}
	if rising {
		return
	}
	type entry struct {
		sample uint32
		value  float32
	}
	entries := make([]entry, len(row.Index))
	for i := range entries {
		entries[i] = entry{row.Index[i], row.Values[i]}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.sample, b.sample) })
	row.Index, row.Values = row.Index[:0], row.Values[:0]
	var sum float32
	for i, e := range entries {
		if sum += e.value; i+1 < len(entries) && entries[i+1].sample == e.sample {
			continue
		}
		if sum != 0 {
			row.Index, row.Values = append(row.Index, e.sample), append(row.Values, sum)
		}
		sum = 0
	}
}

package forest

import (
	"math"

	"github.com/grnforge/grnforge/internal/kernel/split"
	"github.com/grnforge/grnforge/internal/random"
)

// bag is the bootstrap sample of one tree. It follows from the seed and the tree's number, and all targets share it.
type bag struct {
	*Regulators
	// members lists the samples that were drawn, in random order, and weights how often each was.
	members []int32
	weights []uint8
	// table has a row of levels for each member. Column c holds regulator order[c], and column[r] regulator r.
	// A row ends with its first columns again, so that a vector of neighbours can start at any column.
	table         []int8
	stride        int
	order, column []int32
	// key seeds the tree's choice of candidates.
	key uint64

	drawn []uint8
	blank []int8
}

func newBag(r *Regulators, draws int) *bag {
	stride := r.count() + split.Width
	b := &bag{
		Regulators: r, table: make([]int8, draws*stride), stride: stride,
		order: make([]int32, stride), column: make([]int32, r.count()),
		drawn: make([]uint8, r.samples()), blank: make([]int8, r.count()),
	}
	return b
}

func (b *bag) draw(seed uint64, tree, draws int) {
	rng := random.New(seed, "forest/tree", uint64(tree))
	b.key, b.members, b.weights = rng.Uint64(), b.members[:0], b.weights[:0]
	for range draws {
		sample := rng.IntN(b.samples())
		if b.drawn[sample] == 0 {
			b.members = append(b.members, int32(sample))
		}
		b.drawn[sample] = min(b.drawn[sample], math.MaxUint8-1) + 1
	}
	// Samples that are drawn often would otherwise come early.
	rng.Shuffle(len(b.members), func(i, j int) { b.members[i], b.members[j] = b.members[j], b.members[i] })
	for c, regulator := range rng.Perm(b.count()) {
		b.order[c], b.column[regulator], b.blank[c] = int32(regulator), int32(c), b.zeros[regulator]
	}
	wrap(b.order, b.count())
	for i, sample := range b.members {
		b.weights, b.drawn[sample] = append(b.weights, b.drawn[sample]), 0
		row, column := b.table[i*b.stride:][:b.stride], b.column
		copy(row, b.blank)
		for _, entry := range b.entries[b.starts[sample]:b.starts[sample+1]] {
			row[column[entry>>8]] = int8(entry)
		}
		wrap(row, b.count())
	}
}

// wrap repeats the first n values to the end.
func wrap[T any](values []T, n int) {
	for n < len(values) {
		n += copy(values[n:], values[:n])
	}
}

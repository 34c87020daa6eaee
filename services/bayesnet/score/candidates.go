package score

import (
	"context"
	"slices"

	"github.com/grnforge/grnforge/internal/kernel/bitcount"
)

// candidates holds the regulators as a bit matrix with a row for each sample and a column for each
// state of each regulator. Summing the rows of one cell splits that cell by every regulator at once.
type candidates struct {
	bits   bitcount.Matrix
	groups []group
	// rows lists the samples cell by cell, and ends gives where each cell's list ends.
	rows, ends             []uint32
	counts, totals, unused []uint32
	jointSums, marginSums  []float64
}

// group is the regulators that have one number of states, and so share their tables.
type group struct {
	levels        int
	regulators    []int
	lo, hi        int // their columns
	joint, margin []float64
}

func (c *candidates) pack(ctx context.Context, regulators []Variable) error {
	var byLevels [MaxStates + 1][]int
	for regulator, v := range regulators {
		byLevels[v.Levels] = append(byLevels[v.Levels], regulator)
	}
	columns := 0
	for levels, members := range byLevels {
		if len(members) > 0 {
			width := roundUp(levels*len(members), bitcount.Lanes)
			c.groups = append(c.groups, group{levels: levels, regulators: members, lo: columns, hi: columns + width})
			columns += width
		}
	}
	samples := len(regulators[0].States)
	c.bits, c.rows = bitcount.New(samples, columns), make([]uint32, samples)
	c.counts, c.totals, c.unused = make([]uint32, c.bits.Columns()), make([]uint32, columns), make([]uint32, columns)
	c.jointSums, c.marginSums = make([]float64, columns), make([]float64, columns)
	for _, g := range c.groups {
		for i, regulator := range g.regulators {
			if err := ctx.Err(); err != nil {
				return err
			}
			for sample, state := range regulators[regulator].States {
				c.bits.Set(sample, g.lo+i*g.levels+int(state))
			}
		}
	}
	return nil
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// Extend writes, for each regulator, offset plus the score gained by adding it to the gene's parents.
// The entries of the gene and its parents mean nothing.
func (b *BDeu) Extend(gains []float32, gene int, parents []int, offset float64) {
	configurations, levels := b.split(gene, parents), b.variables[gene].Levels
	b.sortSamples()
	for i := range b.groups {
		g := &b.groups[i]
		g.joint, g.margin = b.table(configurations*float64(g.levels*levels)), b.table(configurations*float64(g.levels))
	}
	joint, margin := b.table(configurations*float64(levels)), b.table(configurations)
	clear(b.jointSums)
	clear(b.marginSums)
	for first := 0; first < len(b.sizes); first += levels {
		sizes := b.sizes[first:][:levels]
		var total uint32
		for _, n := range sizes {
			total += n
		}
		// A sample that is alone in its configuration scores the same with any further parent.
		if total < 2 {
			continue
		}
		offset += margin[total]
		for state, n := range sizes {
			if n > 0 {
				offset -= joint[n]
				end := b.ends[first+state]
				b.addCell(b.rows[end-n : end])
			}
		}
		for _, g := range b.groups {
			bitcount.Drain(b.marginSums[g.lo:], b.unused[g.lo:], b.totals[g.lo:g.hi], g.margin)
		}
	}
	for _, g := range b.groups {
		for i, regulator := range g.regulators {
			gain := offset
			for column := g.lo + i*g.levels; column < g.lo+(i+1)*g.levels; column++ {
				gain += b.jointSums[column] - b.marginSums[column]
			}
			gains[regulator] = float32(gain)
		}
	}
}

func (c *candidates) addCell(samples []uint32) {
	c.bits.Count(c.counts, samples)
	for _, g := range c.groups {
		bitcount.Drain(c.jointSums[g.lo:], c.totals[g.lo:], c.counts[g.lo:g.hi], g.joint)
	}
}

func (b *BDeu) sortSamples() {
	b.ends = slices.Grow(b.ends[:0], len(b.sizes))
	var start uint32
	for _, n := range b.sizes {
		b.ends = append(b.ends, start)
		start += n
	}
	for sample, cell := range b.cell {
		b.rows[b.ends[cell]] = uint32(sample)
		b.ends[cell]++
	}
}

package search

import (
	"math"
	"slices"
)

// shortlisted is how many further parents a gene remembers between scans of all regulators.
const shortlisted = 32

// move adds, deletes or reverses an arc. A reversal is named by the arc that it removes.
type move struct {
	kind moveKind
	Arc
}

type moveKind int

const (
	addition moveKind = iota
	deletion
	reversal
)

// gain returns what a move adds to the score.
func (r *run) gain(m move) float64 {
	var buffer [16]int
	if m.kind == addition {
		return r.family(m.To, with(buffer[:0], r.parents[m.To], m.From)) - r.local[m.To]
	}
	gain := r.family(m.To, without(buffer[:0], r.parents[m.To], m.From)) - r.local[m.To]
	if m.kind == reversal {
		gain += r.gain(move{addition, Arc{m.To, m.From}})
	}
	return gain
}

// permitted reports whether a move keeps to the constraints, cycles aside.
func (r *run) permitted(m move) bool {
	switch m.kind {
	case addition:
		return r.Allows(m.Arc) && len(r.parents[m.To]) < r.MaxParents && !r.has(m.From, m.To)
	case deletion:
		return !r.requires(m.Arc)
	default:
		return r.Reversible(m.Arc) && len(r.parents[m.From]) < r.MaxParents
	}
}

func (r *run) acyclicAfter(m move) bool {
	return m.kind == deletion || m.kind == addition && !r.closesCycle(m.Arc) || m.kind == reversal && !r.detour(m.From, m.To)
}

func (r *run) apply(m move) {
	if m.kind == addition {
		r.assign(m.To, with(nil, r.parents[m.To], m.From))
		return
	}
	r.assign(m.To, without(nil, r.parents[m.To], m.From))
	if m.kind == reversal {
		r.apply(move{addition, Arc{m.To, m.From}})
	}
}

// climb is the state of a steepest ascent: each gene's best move among the arcs into it.
type climb struct {
	*run
	moves []move
	gains []float64
	// shortlists holds each gene's best further parents, and truncated whether there were more.
	shortlists [][]candidate
	truncated  []bool
	// blocked holds the moves that were found to close a cycle.
	blocked [][]move
}

// climbSteepest takes the best move until none gains. A move that closes a cycle is set aside,
// and tried again when the rest are used up, as a deletion or reversal may have freed it.
func (r *run) climbSteepest() {
	genes := len(r.parents)
	c := climb{r, make([]move, genes), make([]float64, genes), make([][]candidate, genes), make([]bool, genes), make([][]move, genes)}
	for pending := r.targets; len(pending) > 0 && r.stop == running; {
		for _, gene := range pending {
			c.scan(gene)
		}
		if pending = nil; c.ascend() {
			pending = slices.DeleteFunc(slices.Clone(r.targets), func(gene int) bool { return len(c.blocked[gene]) == 0 })
		}
	}
}

// ascend reports whether it removed an arc. Once the budget is spent, it still takes the moves that are scored.
func (c *climb) ascend() (removed bool) {
	for c.ctx.Err() == nil {
		gene := c.steepest()
		if gene < 0 {
			break
		}
		m := c.moves[gene]
		if !c.permitted(m) || c.gain(m) <= negligible || !c.acyclicAfter(m) {
			c.block(m)
			continue
		}
		c.apply(m)
		c.remember()
		c.rescan(m.To)
		if m.kind == reversal {
			c.rescan(m.From)
		}
		removed = removed || m.kind != addition
	}
	return removed
}

// steepest returns the gene with the best move, or -1. Equivalent arcs tie but for rounding, and the lower parent wins.
func (c *climb) steepest() int {
	best, low, high := -1, negligible, negligible
	for gene, gain := range c.gains {
		if gain > low && (gain > high || c.moves[gene].From < c.moves[best].From) {
			best, low, high = gene, max(negligible, gain*(1-1e-6)), gain*(1+1e-6)
		}
	}
	return best
}

// rescan follows a change of a gene's parents, on which the reversals of the arcs out of it depend too.
func (c *climb) rescan(gene int) {
	c.scan(gene)
	for _, child := range c.children[gene] {
		if c.stop == running {
			c.choose(child)
		}
	}
}

func (c *climb) scan(gene int) {
	c.blocked[gene] = c.blocked[gene][:0]
	c.shortlist(gene, false)
	c.choose(gene)
}

// shortlist scores every further parent of a gene. If the descendants are marked, it leaves them out.
func (c *climb) shortlist(gene int, marked bool) {
	c.shortlists[gene], c.truncated[gene] = c.shortlists[gene][:0], false
	if len(c.parents[gene]) >= c.MaxParents || !c.spend(c.Regulators) {
		return
	}
	gains := c.extend(gene, c.parents[gene])
	if marked {
		for parent, gain := range gains {
			if gain > 0 && (c.reached(parent) || c.has(gene, parent) || slices.Contains(c.blocked[gene], move{addition, Arc{parent, gene}})) {
				gains[parent] = float32(math.Inf(-1))
			}
		}
	}
	c.shortlists[gene] = largest(c.shortlists[gene], gains, shortlisted, negligible)
	c.truncated[gene] = len(c.shortlists[gene]) == shortlisted
}

// block sets a move aside. With an addition go all others that would close a cycle.
func (c *climb) block(m move) {
	gene := m.To
	c.blocked[gene] = append(c.blocked[gene], m)
	if m.kind == addition {
		c.markDescendants(gene)
		c.shortlists[gene] = slices.DeleteFunc(c.shortlists[gene], func(x candidate) bool {
			return x.gene == m.From || c.reached(x.gene) || c.has(gene, x.gene)
		})
		if len(c.shortlists[gene]) == 0 && c.truncated[gene] {
			c.shortlist(gene, true)
		}
	}
	c.choose(gene)
}

func (c *climb) choose(gene int) {
	c.gains[gene] = 0
	if list := c.shortlists[gene]; len(list) > 0 {
		c.moves[gene], c.gains[gene] = move{addition, Arc{list[0].gene, gene}}, float64(list[0].gain)
	}
	for _, parent := range c.parents[gene] {
		for _, kind := range []moveKind{deletion, reversal} {
			m := move{kind, Arc{parent, gene}}
			if !c.permitted(m) || slices.Contains(c.blocked[gene], m) || !c.spend(1) {
				continue
			}
			if gain := c.gain(m); gain > c.gains[gene] {
				c.moves[gene], c.gains[gene] = m, gain
			}
		}
	}
}

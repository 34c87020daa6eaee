package search

import (
	"cmp"
	"math"
	"slices"
)

// family is a set of parents for one gene, with its score.
type family struct {
	parents []int
	score   float64
	// unseen bounds the scores of those families with one parent more that were left out of the pool.
	unseen float64
	// scanned is the last round in which every further parent was scored, or 0.
	scanned int32
	// used is the last round in which an ordering chose the family, or in which it was found.
	used int32
}

// pool holds the families that are known for one gene. The first to be added, its required parents alone, fits every ordering.
type pool struct {
	families []family
	keys     []uint64
}

// find returns the index of the family with the given key, or -1.
func (p *pool) find(key uint64) int { return slices.Index(p.keys, key) }

// tidy sorts the families, best first. Beyond a limit it forgets those that have long gone unused, but never those of a size.
func (p *pool) tidy(limit, keptSize int) {
	byScore := func(a, b family) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(len(a.parents), len(b.parents)))
	}
	if len(p.families) > limit {
		for i := range p.families {
			f := &p.families[i]
			if f.unseen, f.scanned = math.Inf(1), 0; len(f.parents) == keptSize {
				f.used = math.MaxInt32
			}
		}
		slices.SortFunc(p.families, func(a, b family) int { return cmp.Or(cmp.Compare(b.used, a.used), byScore(a, b)) })
		p.families = slices.Delete(p.families, limit*2/3, len(p.families))
	} else if slices.IsSortedFunc(p.families, byScore) {
		return
	}
	slices.SortFunc(p.families, byScore)
	p.keys = p.keys[:0]
	for _, f := range p.families {
		p.keys = append(p.keys, keyOf(f.parents))
	}
}

// How many further parents a scan puts in the pool: the best of all, and the best of those earlier in the ordering.
const (
	keptOfAll     = 6
	keptOfEarlier = 2
)

// With this few regulators, families that lose score are kept too, so that all get their turn.
const fewRegulators = 8

// grower adds to one gene's pool, and follows the best family that fits the ordering.
type grower struct {
	*orderings
	*pool
	gene, chosen int
}

// grow finds the gene's best parents in the ordering, as far as adding, deleting or swapping one leads.
// On the way it collects the families that a move in the ordering would call for.
func (o *orderings) grow(gene int) {
	g := grower{orderings: o, pool: &o.pools[gene], gene: gene}
	g.chosen = slices.IndexFunc(g.families, func(f family) bool { return g.fits(f.parents) })
	for last := -1; last != g.chosen; {
		last = g.chosen
		g.scan(last)
		for _, parent := range g.families[last].parents {
			if g.chosen == last && !g.requires(Arc{parent, gene}) {
				g.scan(g.include(without(nil, g.families[last].parents, parent)))
			}
		}
	}
	for i, left := 0, o.breadth; i < len(g.families) && left > 0; i++ {
		if f := g.families[i]; f.scanned == 0 && len(f.parents) < g.MaxParents {
			g.scan(i)
			for _, parent := range f.parents {
				if !g.requires(Arc{parent, gene}) {
					g.include(without(nil, f.parents, parent))
				}
			}
			left--
		}
	}
	g.families[g.chosen].used = o.round
	o.chosen[gene] = g.families[g.chosen].parents
}

func (g *grower) fits(parents []int) bool {
	for _, parent := range parents {
		if g.place[parent] >= g.place[g.gene] {
			return false
		}
	}
	return true
}

// include returns the index of a family, which it scores and adds if it is new.
func (g *grower) include(parents []int) int {
	key := keyOf(parents)
	if i := g.find(key); i >= 0 {
		return i
	}
	if !g.spend(1) {
		return g.chosen
	}
	return g.put(key, parents, g.family(g.gene, parents))
}

func (g *grower) put(key uint64, parents []int, score float64) int {
	g.families, g.keys = append(g.families, family{parents: parents, score: score, unseen: math.Inf(1), used: g.round - 1}), append(g.keys, key)
	if score > g.families[g.chosen].score+negligible && g.fits(parents) {
		g.chosen = len(g.keys) - 1
	}
	return len(g.keys) - 1
}

// scan scores every further parent for a family, unless none that is missing from the pool could be chosen.
func (g *grower) scan(index int) {
	f := g.families[index]
	if len(f.parents) >= g.MaxParents || f.scanned == g.round || f.unseen <= g.families[g.chosen].score || !g.spend(g.Regulators) {
		return
	}
	gains, floor := g.extend(g.gene, f.parents), float32(0)
	if g.Regulators <= fewRegulators {
		floor = float32(math.Inf(-1))
	}
	found := largest(g.found, gains, keptOfAll, floor)
	g.families[index].scanned, g.families[index].unseen = g.round, math.Inf(-1)
	if len(found) == keptOfAll {
		g.families[index].unseen = f.score + float64(found[keptOfAll-1].gain)
		found = append(found, g.earlier(gains)...)
	}
	if index == g.chosen {
		// These let an arc be reversed.
		for _, child := range g.children[g.gene] {
			if child < g.Regulators && gains[child] > 0 {
				found = append(found, candidate{child, gains[child]})
			}
		}
	}
	base := g.keys[index]
	for _, c := range found {
		if key := base + scramble(c.gene); g.find(key) < 0 {
			g.put(key, with(nil, f.parents, c.gene), f.score+float64(c.gain))
		}
	}
	g.found = found
}

// earlier returns the best further parents among the regulators that come before the gene.
func (g *grower) earlier(gains []float32) []candidate {
	found, floor := make([]candidate, 0, keptOfEarlier), float32(0)
	for _, parent := range g.sequence[:min(len(g.sequence), int(g.place[g.gene]))] {
		if gain := gains[parent]; gain > floor {
			if found = admit(found, candidate{parent, gain}, keptOfEarlier); len(found) == keptOfEarlier {
				floor = found[keptOfEarlier-1].gain
			}
		}
	}
	return found
}

package forest

import (
	"math"

	"github.com/grnforge/grnforge/internal/kernel/split"
)

// grower grows one tree at a time on a bag, and holds the buffers for it.
type grower struct {
	*bag
	Settings
	candidates int
	finder     *split.Finder
	// A split moves a node's samples from one of the two lists to the same places in the other.
	lists   [2][]split.Sample
	pending []node
	state   uint64
}

type node struct {
	depth, lo, hi int
	total         split.Sample
}

func newGrower(b *bag, draws int, s Settings) *grower {
	return &grower{
		bag: b, Settings: s, candidates: int(math.Sqrt(float64(b.count()))), finder: split.NewFinder(draws),
		lists: [2][]split.Sample{make([]split.Sample, draws+split.Step), make([]split.Sample, draws+split.Step)},
	}
}

// grow adds one tree's part of the importances, given the target's values from 0 to 1.
func (g *grower) grow(importance, values []float32, self int) {
	root := g.plant(values)
	variance := spread(root.total)
	// Each sample's square is rounded by up to a half.
	isOpen := func(n node) bool {
		return n.depth < g.Depth && spread(n.total) > float32(float32(g.Negligible)*variance)+float32(n.hi-n.lo)/2
	}
	if !isOpen(root) {
		return
	}
	// The target's own moments keep it from meeting the same candidates as all others.
	g.state = g.key ^ uint64(root.total)
	credit := 1 / (variance * float32(g.Trees))
	// The last node is split first, so the finder may overwrite what follows it.
	g.pending = append(g.pending[:0], root)
	for len(g.pending) > 0 {
		n := g.pending[len(g.pending)-1]
		g.pending = g.pending[:len(g.pending)-1]
		column, choice := g.search(n, self)
		if !choice.Gains() {
			continue
		}
		low, high := g.part(n, column, choice)
		gap := low.total.Sum()/low.total.Weight() - high.total.Sum()/high.total.Weight()
		importance[g.order[column]] += float32(gap * gap * low.total.Weight() * high.total.Weight() / n.total.Weight() * credit)
		if isOpen(low) {
			g.pending = append(g.pending, low)
		}
		if isOpen(high) {
			g.pending = append(g.pending, high)
		}
	}
}

// spread returns the sum of squares about the mean.
func spread(total split.Sample) float32 {
	return total.Squares() - total.Sum()*total.Sum()/total.Weight()
}

// plant puts the bag's responses in fixed point, as finely as a byte and their sum allow.
func (g *grower) plant(values []float32) node {
	// Values that are not negative order as their bits do.
	least := uint32(math.MaxUint32)
	for _, sample := range g.members {
		least = min(least, math.Float32bits(values[sample])&^(1<<31))
	}
	weighted := func(i int) float32 {
		return float32((values[g.members[i]] - math.Float32frombits(least)) * float32(g.weights[i]))
	}
	var sum float32
	largest := math.Float32bits(1e-30)
	for i := range g.members {
		sum, largest = sum+weighted(i), max(largest, math.Float32bits(weighted(i))&^(1<<31))
	}
	scale := min(math.MaxUint8/math.Float32frombits(largest), float32(split.MaxSum-len(g.members))/sum)
	root := node{hi: len(g.members)}
	for i, weight := range g.weights {
		sample := split.NewSample(i, weight, uint8(float32(weighted(i)*scale)+0.5))
		g.lists[0][i], root.total = sample, root.total+sample
	}
	return root
}

// search returns the best cut among a node's candidates. While none gains anything it takes further ones.
func (g *grower) search(n node, self int) (column int, best split.Choice) {
	g.state = g.state*6364136223846793005 + 1442695040888963407 // Knuth's generator
	count := g.count()
	start, own := int(g.state>>32*uint64(count)>>32), count
	if self >= 0 {
		if own = int(g.column[self]) - start; own < 0 {
			own += count
		}
	}
	wanted := g.candidates
	if own < wanted {
		wanted = min(wanted+1, count)
	}
	for done := 0; done < wanted; {
		width := min(wanted-done, split.Width)
		lanes := uint16(1<<width-1) &^ (1 << uint(own-done))
		choice := g.finder.Best(g.table[start:], g.stride, g.lists[n.depth&1][n.lo:n.hi], n.total, g.Cuts, lanes)
		if choice > best {
			column, best = start+choice.Lane(), choice
		}
		if done, start = done+width, start+width; start >= count {
			start -= count
		}
		if done == wanted && !best.Gains() {
			wanted = min(wanted+g.candidates, count)
		}
	}
	return column, best
}

// part sends a node's samples to the two sides of a cut.
func (g *grower) part(n node, column int, choice split.Choice) (low, high node) {
	levels := g.table[column:]
	threshold := levels[g.lists[n.depth&1][n.lo+choice.Sample()].Row()*g.stride]
	lows, total := partition(g.lists[1-n.depth&1][n.lo:n.hi], g.lists[n.depth&1][n.lo:n.hi], levels, g.stride, threshold)
	return node{n.depth + 1, n.lo, n.lo + lows, n.total - total}, node{n.depth + 1, n.lo + lows, n.hi, total}
}

// partition fills dst from the front with the samples up to the threshold, and from the back with the rest.
// It returns the number of the first kind and the total of the second. It has no branch to mispredict.
//
//go:noinline
func partition(dst, src []split.Sample, levels []int8, stride int, threshold int8) (lows int, total split.Sample) {
	last := len(dst) - 1
	for i, sample := range src {
		above := (int(threshold) - int(levels[sample.Row()*stride])) >> 63
		dst[lows+(last-i)&above] = sample
		total += sample & split.Sample(above)
		lows += 1 + above
	}
	return lows, total
}

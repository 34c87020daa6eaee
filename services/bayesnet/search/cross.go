package search

import "slices"

// crossWith mixes the current graph and another. In a large network a search gains in some
// regions while it loses in others, and the mixture has the better version of each.
func (r *run) crossWith(other [][]int, otherScore float64) {
	if r.total < otherScore {
		current := slices.Clone(r.parents)
		r.load(other)
		other = current
	}
	for _, region := range regions(r.parents, other) {
		if !r.spend(len(region)) {
			break
		}
		r.graft(region, other)
	}
	r.remember()
}

// graft gives some genes the donor's parents, if that gains and closes no cycle.
func (r *run) graft(genes []int, donor [][]int) {
	var gain float64
	for _, gene := range genes {
		gain += r.family(gene, donor[gene]) - r.local[gene]
	}
	if gain <= negligible {
		return
	}
	own := make([][]int, len(genes))
	for i, gene := range genes {
		own[i] = r.parents[gene]
		r.assign(gene, donor[gene])
	}
	if slices.ContainsFunc(genes, func(gene int) bool { return r.ctx.Err() != nil || r.detour(gene, gene) }) {
		for i, gene := range genes {
			r.assign(gene, own[i])
		}
	}
}

// regions groups the genes whose parents differ between two graphs, by the arcs that only one graph has.
func regions(a, b [][]int) [][]int {
	differs := func(gene int) bool { return !slices.Equal(a[gene], b[gene]) }
	links := make([][]int, len(a))
	for gene := range a {
		for _, parent := range slices.Concat(a[gene], b[gene]) {
			if slices.Contains(a[gene], parent) != slices.Contains(b[gene], parent) && differs(parent) {
				links[gene], links[parent] = append(links[gene], parent), append(links[parent], gene)
			}
		}
	}
	var all [][]int
	seen := make([]bool, len(a))
	for gene := range a {
		if seen[gene] || !differs(gene) {
			continue
		}
		region := []int{gene}
		seen[gene] = true
		for i := 0; i < len(region); i++ {
			for _, next := range links[region[i]] {
				if !seen[next] {
					seen[next], region = true, append(region, next)
				}
			}
		}
		all = append(all, region)
	}
	return all
}

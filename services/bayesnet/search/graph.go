package search

import "slices"

// Arc leads from a parent to its child.
type Arc struct{ From, To int }

// graph is a directed graph. A gene's parents rise, and their slice is never written to, so copies may share it.
type graph struct {
	parents, children [][]int
	// arcs lists the arcs in any order, and places gives each one's index there.
	arcs   []Arc
	places map[Arc]int
	// visited holds, for each gene, the number of the last walk that reached it.
	visited []int
	walks   int
	queue   []int
}

func newGraph(genes int) *graph {
	return &graph{parents: make([][]int, genes), children: make([][]int, genes), places: map[Arc]int{}, visited: make([]int, genes)}
}

func (g *graph) has(from, to int) bool { return slices.Contains(g.parents[to], from) }

func (g *graph) setParents(gene int, parents []int) {
	for _, old := range g.parents[gene] {
		if !slices.Contains(parents, old) {
			children := g.children[old]
			children[slices.Index(children, gene)] = children[len(children)-1]
			g.children[old] = children[:len(children)-1]
			place, last := g.places[Arc{old, gene}], g.arcs[len(g.arcs)-1]
			g.arcs[place], g.places[last] = last, place
			g.arcs = g.arcs[:len(g.arcs)-1]
			delete(g.places, Arc{old, gene})
		}
	}
	for _, parent := range parents {
		if !g.has(parent, gene) {
			g.children[parent] = append(g.children[parent], gene)
			g.places[Arc{parent, gene}], g.arcs = len(g.arcs), append(g.arcs, Arc{parent, gene})
		}
	}
	g.parents[gene] = parents
}

func (g *graph) add(a Arc) { g.setParents(a.To, with(nil, g.parents[a.To], a.From)) }

// detour reports whether a path of two arcs or more leads from one gene to another.
func (g *graph) detour(from, to int) bool {
	if len(g.children[from]) == 0 {
		return false
	}
	g.walks++
	g.queue = without(g.queue, g.parents[to], from)
	return g.spread(g.parents, from)
}

// closesCycle reports whether an arc has a path that leads back.
func (g *graph) closesCycle(a Arc) bool { return g.has(a.To, a.From) || g.detour(a.To, a.From) }

// markDescendants makes reached true of the genes that lie below the gene's children.
func (g *graph) markDescendants(gene int) {
	g.walks++
	g.queue = append(g.queue[:0], g.children[gene]...)
	g.spread(g.children, -1)
}

func (g *graph) reached(gene int) bool { return g.visited[gene] == g.walks }

// spread follows links from the genes in the queue, until it meets the goal.
func (g *graph) spread(links [][]int, goal int) bool {
	for i := 0; i < len(g.queue); i++ {
		for _, next := range links[g.queue[i]] {
			if next == goal {
				return true
			}
			if !g.reached(next) {
				g.visited[next] = g.walks
				g.queue = append(g.queue, next)
			}
		}
	}
	return false
}

// path returns the genes along a path that is known to exist, both ends included.
func (g *graph) path(from, to int) []int {
	genes := []int{from}
	for from != to {
		next := slices.IndexFunc(g.children[from], func(child int) bool { return child == to || g.closesCycle(Arc{to, child}) })
		from = g.children[from][next]
		genes = append(genes, from)
	}
	return genes
}

// with writes rising genes and one more to dst.
func with(dst, genes []int, gene int) []int {
	at, _ := slices.BinarySearch(genes, gene)
	return append(append(append(slices.Grow(dst[:0], len(genes)+1), genes[:at]...), gene), genes[at:]...)
}

// without writes all genes but one to dst.
func without(dst, genes []int, gene int) []int {
	dst = slices.Grow(dst[:0], len(genes))
	for _, other := range genes {
		if other != gene {
			dst = append(dst, other)
		}
	}
	return dst
}

package search

import (
	"slices"

	"github.com/grnforge/grnforge/internal/cpdag"
)

// Decided reports, for each of each gene's parents, whether the arc's direction is settled:
// by the graph's independences, or because the constraints bar its reversal.
func (s *Space) Decided(parents [][]int) [][]bool {
	// An unlinked further parent forces the direction of every other arc into its child, and of those that
	// follow from them. So a gene that cannot regulate gets one, and a gene that cannot be regulated gets two.
	genes := len(parents)
	padded := append(slices.Clone(parents), nil, nil)
	for gene, list := range parents {
		if !s.Target[gene] {
			padded[gene] = []int{genes, genes + 1}
		} else if gene >= s.Regulators {
			padded[gene] = append(slices.Clip(list), genes)
		}
	}
	decided := cpdag.Compelled(padded)[:genes]
	for gene, list := range parents {
		decided[gene] = decided[gene][:len(list)]
		for i, parent := range list {
			decided[gene][i] = decided[gene][i] || !s.Reversible(Arc{parent, gene})
		}
	}
	return decided
}

package gateway

import (
	"cmp"
	"fmt"
	"strings"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	"github.com/grnforge/grnforge/internal/rpc"
)

// matchGenes finds a list's names among a dataset's genes. The role and the dataset's name are for messages.
func matchGenes(role string, list *gatewayv1.GeneList, dataset string, genes []string) (*gatewayv1.GeneMatch, error) {
	match := &gatewayv1.GeneMatch{}
	if list == nil {
		return match, nil
	}
	names, err := namesIn(list)
	if err != nil {
		return nil, err
	}
	unmatched := make(map[string]bool, len(names))
	for _, name := range names {
		unmatched[name] = true
	}
	for row, gene := range genes {
		if unmatched[gene] {
			match.Rows = append(match.Rows, uint32(row))
			delete(unmatched, gene)
		}
	}
	if len(match.Rows) == 0 {
		return nil, rpc.NoGeneMatches.Errorf("%s: no %s matches a gene of %s: the list has %s, and the data have %s",
			cmp.Or(list.GetFile().GetName(), role+"s"), role, dataset, examples(names), examples(genes))
	}
	for _, name := range names {
		if unmatched[name] {
			match.Absent = append(match.Absent, name)
			delete(unmatched, name)
		}
	}
	return match, nil
}

func examples(names []string) string {
	const shown = 3
	if len(names) == 0 {
		return "no name"
	}
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", name))
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-shown)
	}
	return strings.Join(quoted, ", ")
}

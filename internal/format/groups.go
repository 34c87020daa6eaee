package format

import (
	"io"
	"slices"
	"strconv"
)

// Member puts a gene in a group.
type Member struct{ Gene, Group string }

var groupHeadings = words(`group groups groupid operon operons operonid cluster module family tu`)

// ReadGroups reads groups of genes: a table with a column of genes and one of groups, or a group on each line.
func ReadGroups(name string, r io.Reader, isGene func(string) bool) ([]Member, error) {
	d, err := openDelimited(name, r)
	if err != nil {
		return nil, err
	}
	defer d.Close() //nolint:errcheck // it can only repeat a read's error

	var rows []row
	if err := d.eachCells(func(line int, cells []string) error {
		rows = append(rows, row{line: line, cells: cells})
		return nil
	}); err != nil {
		return nil, err
	}
	var header []string
	if first := rows[0].cells; slices.ContainsFunc(first, groupHeadings.has) && !slices.ContainsFunc(first, isGene) {
		header, rows = first, rows[1:]
	}
	var members []Member
	gene, group := groupColumns(header, rows, isGene)
	for _, r := range rows {
		if gene != absent {
			if r.cell(gene) != "" && knownText(r.cell(group)) != "" {
				members = append(members, Member{r.cell(gene), r.cell(group)})
			}
			continue
		}
		for i, cell := range r.cells {
			if cell != "" && (i > 0 || isGene(cell)) { // the first cell may name the group
				members = append(members, Member{cell, "line " + strconv.Itoa(r.line)})
			}
		}
	}
	return members, nil
}

// groupColumns returns the columns of genes and of groups, which are absent if each row is a group.
func groupColumns(header []string, rows []row, isGene func(string) bool) (gene, group int) {
	if slices.ContainsFunc(rows, func(r row) bool { return count(r.cells, isGene) > 2 }) {
		return absent, absent
	}
	distinctGenes := func(i int) int {
		return count(slices.Compact(slices.Sorted(slices.Values(column(rows, i)))), isGene)
	}
	group = slices.IndexFunc(header, groupHeadings.has)
	if group == absent && distinctGenes(1) > 0 && isDistinct(slices.DeleteFunc(append(column(rows, 0), column(rows, 1)...), isMissing)) {
		return absent, absent // no group would have two members
	}
	gene = 0
	for i := range max(2, len(header)) {
		if i != group && (gene == group || distinctGenes(i) > distinctGenes(gene)) {
			gene = i
		}
	}
	if group == absent {
		group = 1 - min(gene, 1)
	}
	return gene, group
}

package format

import (
	"io"
	"slices"

	"github.com/grnforge/grnforge/internal/expression"
)

// ReadNames reads a list of genes: one to a line, all on one line, or a column of a
// table. It returns each name once, in the file's order.
func ReadNames(name string, r io.Reader) ([]string, error) {
	d, err := openDelimited(name, r)
	if err != nil {
		return nil, err
	}
	defer d.Close() //nolint:errcheck // it can only repeat a read's error

	oneLine := len(d.preview) == 1
	if d.sep == ' ' && !oneLine && !isRowNumbers(column(d.preview[1:], 0)) {
		d.useSeparator('\t') // the spaces are inside the names
	}
	col := 0
	if !oneLine {
		col = takeNameColumn(d)
	}
	var names []string
	seen := map[string]bool{}
	err = d.each(func(line int, text []byte) error {
		cells, err := d.sep.split(nil, text)
		if err != nil {
			return d.errorAt(line, "", err)
		}
		if !oneLine {
			cells = cells[min(col, len(cells)):min(col+1, len(cells))]
		}
		for _, cell := range cells {
			gene := string(cell)
			if gene == "" || seen[gene] {
				continue
			}
			if err := checkName(gene); err != nil {
				return d.errorAt(line, "gene "+shown(gene), err)
			}
			if len(names) == expression.MaxGenes {
				return d.errorf(line, "the list is longer than the limit of %d genes", expression.MaxGenes)
			}
			names, seen[gene] = append(names, gene), true
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, d.errorf(0, "the list has no names")
	}
	return names, nil
}

// takeNameColumn returns the column of names, and takes any title and header off the preview.
func takeNameColumn(d *delimited) int {
	at := slices.IndexFunc(d.preview[:min(len(d.preview), titleRows+1)], func(r row) bool {
		return slices.ContainsFunc(r.cells, isListHeading)
	})
	// Below a name, TF is transferrin; only a sentence can be a title.
	if at < 0 || slices.ContainsFunc(d.preview[:at], isBareName) {
		if first := d.preview[0]; first.cell(0) == "" || first.cell(0) == "x" && len(first.cells) == 1 {
			at = 0 // what R and pandas write above a vector
		} else {
			return 0
		}
	}
	header := d.preview[at].cells
	d.preview = d.preview[at+1:]
	unnamed := max(0, usualWidth(d.preview)-len(header))
	if col := slices.IndexFunc(header, isListHeading); col >= 0 {
		return unnamed + col
	}
	if isRowNumbers(column(d.preview, 0)) {
		return min(1, usualWidth(d.preview)-1)
	}
	return 0
}

// titleRows is the most rows that are searched for a title above a list's header.
const titleRows = 5

func isListHeading(cell string) bool {
	numbered := cell != "" && isWhole(cell[len(cell)-1:]) // Gene1 heads an edge list, but here it is a gene
	return !numbered && (headsGenes(cell) || cell == "name")
}

func isBareName(r row) bool { return !slices.Contains([]byte(r.cell(0)), ' ') }

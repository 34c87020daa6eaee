package format

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// absent stands for a column that a file lacks.
const absent = -1

var errTotal = errors.New("a total is neither a gene nor a sample; remove it")

// layout says what the columns of an expression table hold.
type layout struct {
	headerLine int
	// leading heads the columns before the values, and names heads the values.
	leading, names []string
	// label, series and time are positions in leading, or absent.
	label, series, time int
}

// findLayout takes the title and the header off the preview.
func findLayout(d *delimited, o ReadOptions, hints map[string]bool) (layout, error) {
	header, err := takeHeader(d, hints)
	if err != nil {
		return layout{}, err
	}
	l := layout{headerLine: header.line, label: absent, series: absent, time: absent}
	n := 0
	for n < len(header.cells) && l.claim(n, header.cells[n], d.preview, o) {
		n++
	}
	l.leading, l.names = header.cells[:n], header.cells[n:]
	if len(l.names) == 0 {
		return l, d.errorf(header.line, "found no column of numbers; cells must be parted by tabs, commas, semicolons or spaces")
	}
	for _, name := range l.names {
		if err := checkValueHeading(name, o.GenesIn); err != nil && !hints[name] {
			return l, d.errorAt(header.line, "column "+shown(name), err)
		}
	}
	return l, nil
}

// checkValueHeading keeps a column of other numbers, such as Entrez identifiers, from passing for expression.
func checkValueHeading(heading string, genesIn Orientation) error {
	switch word := plain(heading); {
	case genesIn != GenesInRows && (word == "series" || word == "time"):
		return errors.New("series and time must come once each, before the first gene")
	case geneHeadings[word] || sampleHeadings[word] || word == "id" || word == "index":
		return errors.New("a table has one column of labels, at its left; move or remove this one")
	case totalHeadings[word]:
		return errTotal
	}
	return nil
}

// claim gives column i a role, and reports false if it is the first column of values.
func (l *layout) claim(i int, heading string, rows []row, o ReadOptions) bool {
	cells := column(rows, i)
	describesSamples := o.GenesIn != GenesInRows
	// R and pandas put row numbers before the real labels.
	free := l.label == absent || l.label == 0 && i == 1 && isRowNumbers(column(rows, 0))
	canLabel := isLabelHeading(heading) || i == 0 && o.GenesIn == GenesInRows
	switch {
	case describesSamples && l.series == absent && strings.EqualFold(heading, "series"):
		l.series = i
	case describesSamples && l.time == absent && strings.EqualFold(heading, "time"):
		l.time = i
	case free && (canLabel && !most(cells, isFraction) || most(cells, isText)):
		l.label = i
	default:
		return false
	}
	return true
}

// takeHeader returns the header with a cell for every column, and leaves the rows below it in the preview.
func takeHeader(d *delimited, hints map[string]bool) (row, error) {
	width := usualWidth(d.preview)
	at := max(0, slices.IndexFunc(d.preview, func(r row) bool {
		return len(r.cells) >= width-1 && r.filled() >= min(2, width-1)
	}))
	// A title can be as wide as a narrow table, or as any if spaces part the cells, but more text follows it.
	for at+2 < len(d.preview) && (d.sep == ' ' || d.preview[at].filled() == 1) && isAllText(d.preview[at+1]) {
		at++
	}
	header, below := d.preview[at], d.preview[at+1:]
	if _, err := d.sep.split(nil, header.text); err != nil {
		return row{}, d.errorAt(header.line, "", err)
	}
	if isData(header, below, hints) {
		below = d.preview[at:]
		switch {
		case at > 0 && d.preview[at-1].filled() > 1:
			header = d.preview[at-1] // too short: the first row will say by how much
		case len(d.comment.cells) == width:
			header = d.comment
		default:
			return row{}, d.errorf(header.line, "the first row holds numbers, not names; add a header that names the columns")
		}
	}
	if len(below) == 0 {
		return row{}, d.errorf(header.line, "the table has a header but no rows")
	}
	// R leaves out the cell above the row names.
	oneLonger := count(below, func(r row) bool { return len(r.cells) == len(header.cells)+1 })
	if 2*oneLonger > len(below) && header.cell(0) != "" && !most(column(below, 0), isFraction) {
		header.cells = slices.Insert(header.cells, 0, "")
	}
	d.preview = below
	return header, nil
}

func isAllText(r row) bool { return r.filled() > 0 && count(r.cells, isText) == r.filled() }

// isData tells a row of values from a header, whose names may be numbers too: times, or Entrez identifiers.
func isData(r row, below []row, hints map[string]bool) bool {
	if len(r.cells) == 0 || isLabelHeading(r.cells[0]) || strings.EqualFold(r.cells[0], "time") {
		return false
	}
	if !most(r.cells[min(1, len(r.cells)-1):], isNumber) {
		return false
	}
	if !all(r.cells, isWhole) || firstRepeat(r.cells) != nil {
		return true
	}
	return !isRowNumbers(r.cells) && len(r.cells) != usualWidth(below)-1 &&
		!slices.ContainsFunc(r.cells, func(cell string) bool { return hints[cell] }) &&
		!slices.ContainsFunc(below, func(r row) bool { return most(r.cells, isFraction) })
}

// firstRepeat returns the two positions of the first name that occurs twice, or nil.
func firstRepeat(names []string) []int {
	seen := make(map[string]int, len(names))
	for i, name := range names {
		if first, found := seen[name]; found {
			return []int{first, i}
		}
		seen[name] = i
	}
	return nil
}

// looksLikeIdentifiers reports whether a first column that would be a gene holds
// whole numbers that no measurement gives: all different and in order, or among
// fractions, or so many that counts would repeat.
func looksLikeIdentifiers(cells []string, amongFractions bool) bool {
	const fewest, fewestInOrder, many = 5, 10, 1000
	if len(cells) < fewest || !all(cells, isWhole) || firstRepeat(cells) != nil {
		return false
	}
	inOrder := slices.IsSortedFunc(cells, func(a, b string) int {
		x, _ := strconv.Atoi(a)
		y, _ := strconv.Atoi(b)
		return x - y
	})
	return amongFractions || isRowNumbers(cells) || inOrder && len(cells) >= fewestInOrder || len(cells) >= many
}

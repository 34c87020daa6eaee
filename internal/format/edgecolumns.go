package format

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

// edgeColumns says where the parts of an edge are in a row.
type edgeColumns struct {
	regulator, target, score, sign int
	// inhibition is a column of flags that count against the sign.
	inhibition int
	// width is the most cells that a row may have.
	width int
	// toImportance turns a score that is smaller for a better edge round. It is nil for any other.
	toImportance func(float64) float64
}

// findEdgeColumns takes any title and header off the preview.
func findEdgeColumns(d *delimited) (edgeColumns, error) {
	header := takeEdgeHeader(d)
	if len(d.preview) == 0 {
		return edgeColumns{}, d.errorf(0, "the list has no edges")
	}
	c := edgeColumns{regulator: absent, target: absent, score: absent, sign: absent, inhibition: inhibitionHeadings.first(header), width: maxCells}
	width := len(header)
	if header != nil {
		c.width = width
	} else {
		for _, r := range d.preview {
			width = max(width, len(r.cells))
		}
		header = make([]string, max(width, 2))
	}
	indexed := startsWithIndex(d.preview) || c.width != maxCells && (header[0] == "" || neutralHeadings.has(header[0]))
	// claim gives the first free column that suits to a part that has none yet.
	claim := func(part *int, suits func(i int) bool) {
		for i := 0; i < len(header) && *part == absent; i++ {
			if (i > 0 || !indexed) && !slices.Contains([]int{c.regulator, c.target, c.score, c.sign, c.inhibition}, i) && suits(i) {
				*part = i
			}
		}
	}
	filled := func(i int) []string { return slices.DeleteFunc(column(d.preview, i), isMissing) }

	c.regulator, c.target = regulatorHeadings.first(header), targetHeadings.first(header)
	c.score = scoreHeadings.first(header)
	claim(&c.sign, func(i int) bool { return signHeadings.has(header[i]) && slices.ContainsFunc(filled(i), isSign) })
	claim(&c.sign, func(i int) bool { return signHeadings.has(header[i]) })
	inUse := func(i int) bool {
		return slices.ContainsFunc(d.preview, func(r row) bool { return r.cell(i) != "" }) &&
			(!all(filled(i), regulonDBAccession.MatchString) || !most(filled(i+1), isName) || most(filled(i+1), regulonDBAccession.MatchString))
	}
	claim(&c.regulator, inUse)
	claim(&c.target, inUse)
	claim(&c.score, func(i int) bool {
		return 2*count(filled(i), isNumber) >= max(1, len(filled(i))) && !remarkHeadings.has(header[i]) && !arePublications(filled(i))
	})
	claim(&c.sign, func(i int) bool { return slices.ContainsFunc(filled(i), isSignWord) })
	// The first signs of a list may all be unknown.
	claim(&c.sign, func(i int) bool { return header[i] == "" && len(filled(i)) == 0 })
	if c.sign == absent && c.width == maxCells {
		c.sign = len(header)
	}
	holdsNames := func(i int) bool {
		return i != absent && !most(filled(i), func(cell string) bool { return isFraction(cell) || cell == "+" || cell == "-" })
	}
	if !holdsNames(c.regulator) || !holdsNames(c.target) {
		return c, d.errorf(d.preview[0].line, "want an edge on each line: a regulator, a target, and optionally a score and a sign")
	}
	switch {
	case c.score == absent:
	case pValueHeadings.has(header[c.score]):
		c.toImportance = func(p float64) float64 { return -math.Log10(p) }
	case rankHeadings.has(header[c.score]):
		c.toImportance = func(rank float64) float64 { return 1 / rank }
	}
	return c, nil
}

// startsWithIndex tells the row numbers that R and pandas write before the two genes, even without a header.
// They may be in any order, as the rows were sorted since.
func startsWithIndex(rows []row) bool {
	first := column(rows, 0)
	return all(first, isWhole) && isDistinct(first) && most(column(rows, 1), isName) && most(column(rows, 2), isName)
}

func isName(cell string) bool { return isWord(cell) && signOf(cell) == 0 }

// arePublications tells PubMed identifiers, as in TRRUST, from large scores, which come in order.
func arePublications(cells []string) bool {
	falling := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(b, a)) }
	return most(cells, publications.MatchString) && (!all(cells, isWhole) || !slices.IsSortedFunc(cells, falling))
}

// isPlaceholder reports whether a row is what R or pandas writes above columns that have no names.
func isPlaceholder(r row, below []row) bool {
	if r.cell(0) == "0" {
		return isRowNumbers(r.cells) && most(column(below, 0), isWord)
	}
	return (r.cell(0) == "V1" && r.cell(1) == "V2" || r.cell(0) == "X1" && r.cell(1) == "X2") && len(below) > 0 &&
		!slices.ContainsFunc(r.cells, isNumber) && !slices.ContainsFunc(slices.Concat(column(below, 0), column(below, 1)), placeholder.MatchString)
}

var placeholder = regexp.MustCompile(`^[VX]\d+$`)

// takeEdgeHeader returns a heading for each column, or nil if the list has no header.
func takeEdgeHeader(d *delimited) []string {
	at := slices.IndexFunc(d.preview[:min(len(d.preview), titleRows+1)], namesBothEnds)
	if at < 0 || isEdge(d.preview[at], d.preview[at+1:]) {
		at = max(0, slices.IndexFunc(d.preview, func(r row) bool { return r.filled() > 1 }))
		d.preview = d.preview[at:]
		if at = 0; !headsNumbers(d.preview[0], d.preview[1:]) && !isPlaceholder(d.preview[0], d.preview[1:]) {
			if namesBothEnds(d.comment) && len(d.comment.cells) == usualWidth(d.preview) {
				return d.comment.cells
			}
			return nil
		}
	}
	header := d.preview[at].cells
	d.preview = d.preview[at+1:]
	if usualWidth(d.preview) == len(header)+1 && all(column(d.preview, 0), isWhole) {
		return slices.Insert(header, 0, "") // R leaves out the cell above the row names
	}
	return header
}

func namesBothEnds(r row) bool {
	return count(r.cells, headsGenes) >= 2
}

// isEdge tells an edge between genes that are called Gene1 and Gene2 from BEELINE's header.
func isEdge(r row, below []row) bool {
	return slices.ContainsFunc(r.cells, isNumber) || slices.ContainsFunc(r.cells, isSignWord) ||
		strings.HasPrefix(strings.ToLower(r.cell(0)), "gene") && recurs(r, below)
}

// headsNumbers recognises a header with unfamiliar names by text above a column of scores or signs.
func headsNumbers(r row, below []row) bool {
	if r.cell(0) == "" {
		return all(column(below, 0), isWhole)
	}
	for i := 2; i < len(r.cells) && !recurs(r, below); i++ {
		cells := column(below, i)
		if isText(r.cells[i]) && most(cells, isNumber) || signHeadings.has(r.cells[i]) && most(cells, isSignWord) {
			return true
		}
	}
	return false
}

// recurs reports whether one of r's first two cells names a gene in the rows below.
func recurs(r row, below []row) bool {
	genes := append(column(below, 0), column(below, 1)...)
	return slices.Contains(genes, r.cell(0)) || slices.Contains(genes, r.cell(1))
}

func isSign(cell string) bool { return signOf(cell) != 0 }

func isSignWord(cell string) bool { return !isNumber(cell) && signOf(cell) != 0 }

// signOf is 0 for all that is not plainly one sign, such as "dual" or "+-".
func signOf(cell string) int32 {
	switch cell {
	case "":
		return 0
	case "+":
		return 1
	case "-", "\u2212", "\u2013":
		return -1
	}
	value, _ := parseNumber(cell)
	switch {
	case value > 0 || activationWords.has(cell):
		return 1
	case value < 0 || repressionWords.has(cell):
		return -1
	}
	return 0
}

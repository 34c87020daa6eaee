package format

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// absent stands for a column that a file lacks.
const absent = -1

var (
	errTotal          = errors.New("a total is neither a gene nor a sample; remove it")
	errOnlyStatistics = errors.New("the table holds statistics of genes, and no samples; give the counts or normalised values that they came from")
)

// layout says what the columns of an expression table hold.
type layout struct {
	headerLine int
	// names heads the columns of values.
	names []string
	// texts are all other columns, from left to right.
	texts []textColumn
	// label, series and time are positions in texts, or absent.
	label, series, time int
	// ofSamples is set if a column shows that the rows are samples.
	ofSamples bool
	// timed is set if the times are numbers. Those with units, such as 2h, stay text.
	timed bool
}

// textColumn is a column that holds no expression.
type textColumn struct {
	heading string
	// after counts the columns of values at its left.
	after       int
	isStatistic bool
	// previewed are its cells in the preview, and cells those of all rows that have been read.
	previewed, cells []string
}

// findLayout takes the title and the header off the preview.
func findLayout(d *delimited, o ReadOptions, hints nameSet) (layout, error) {
	header, err := takeHeader(d, hints)
	if err != nil {
		return layout{}, err
	}
	l := layout{headerLine: header.line, label: absent, series: absent, time: absent}
	isStatistic := statistics(header.cells, hints)
	for i, heading := range header.cells {
		cells := column(d.preview, i)
		switch {
		case isStatistic[i]:
			l.texts = append(l.texts, textColumn{heading: heading, after: len(l.names), isStatistic: true})
		case isVariable(heading, cells, d.preview, o):
			l.names = append(l.names, heading)
		case l.claim(heading, o), i == 0 && o.GenesIn == GenesInRows && !most(cells, isFraction), holdsText(heading, cells, i, len(l.names) > 0, hints):
			l.texts = append(l.texts, textColumn{heading: heading, after: len(l.names), previewed: cells})
		case totalHeadings.has(heading) && !hints.has(heading):
			return l, d.errorAt(header.line, "column "+shown(heading), errTotal)
		default:
			l.names = append(l.names, heading)
		}
	}
	if len(l.names) == 0 && slices.Contains(isStatistic, true) {
		return l, d.errorAt(header.line, "", errOnlyStatistics)
	}
	if len(l.names) == 0 {
		return l, d.errorf(header.line, "found no column of numbers; cells must be parted by tabs, commas, semicolons or spaces")
	}
	l.label, l.timed = l.findLabel(o), l.time != absent && !most(l.texts[l.time].previewed, isWord)
	return l, nil
}

// isVariable tells a trait that is one of the variables of a table of states, whose numbers are all single digits.
func isVariable(heading string, cells []string, preview []row, o ReadOptions) bool {
	isLevel := func(cell string) bool { return len(cell) > 1 && isNumber(cell) }
	hasLevel := func(r row) bool { return len(r.cells) > 1 && slices.ContainsFunc(r.cells[1:], isLevel) } // after any row number
	return traitHeadings.has(heading) && !o.describesSamples(heading) &&
		most(cells, isWhole) && !slices.ContainsFunc(cells, isLevel) && !slices.ContainsFunc(preview, hasLevel)
}

// claim reports whether the next column describes the samples, by its heading alone.
func (l *layout) claim(heading string, o ReadOptions) bool {
	switch {
	case o.GenesIn == GenesInRows:
		return false
	case l.series == absent && strings.EqualFold(heading, "series"):
		l.series = len(l.texts)
	case l.time == absent && strings.EqualFold(heading, "time"):
		l.time = len(l.texts)
	case !o.describesSamples(heading):
		return false
	}
	l.ofSamples = true
	return true
}

func (o ReadOptions) describesSamples(heading string) bool {
	return slices.ContainsFunc(o.SampleColumns, func(name string) bool { return strings.EqualFold(name, heading) }) && !geneHeadings.has(heading)
}

// holdsText tells a column of labels or annotations, which may be numbers too, from one of expression.
func holdsText(heading string, cells []string, position int, afterValues bool, hints nameSet) bool {
	known := count(cells, func(cell string) bool { return !isMissing(cell) })
	switch {
	case position > 0 && !IsLabelHeading(heading) && most(cells, withUnit.MatchString) && isVaried(cells):
		return false // measurements, whose unit is an error
	case 2*count(cells, isWord) > known && (!hints.has(heading) || position == 0):
		return true
	case position == 0 && most(cells, func(cell string) bool { return isText(cell) && !strings.ContainsAny(cell, ",%") }): // such as 1_2
		return true
	case heading == "" && position > 0:
		return known == 0
	case hints.has(heading):
		return false
	}
	// Among the values fewer headings count, since the fly has a gene called row.
	names := IsLabelHeading(heading)
	if afterValues {
		names = geneHeadings.has(heading) || sampleHeadings.has(heading) || plain(heading) == "id" || plain(heading) == "index"
	}
	return isAnnotation(heading) || names && !most(cells, isFraction)
}

func isVaried(cells []string) bool {
	return 2*len(slices.Compact(slices.Sorted(slices.Values(cells)))) > len(cells)
}

// findLabel returns the column that best names the rows.
func (l *layout) findLabel(o ReadOptions) int {
	best, highest := absent, 0
	for i, c := range l.texts {
		varied, merit := isVaried(c.previewed), 0
		switch {
		case c.isStatistic || i == l.series || i == l.time || o.describesSamples(c.heading) || sampleAnnotationHeadings.has(c.heading):
		case isRowNumbers(c.previewed) && c.after == 0: // R and pandas put them before the real labels
			merit = 2
		case varied && annotationHeadings.has(c.heading):
			merit = 1
		case varied:
			merit = 3
		case c.after == 0:
			merit = 1
		}
		if merit > highest {
			best, highest = i, merit
		}
	}
	return best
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

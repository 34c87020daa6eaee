package format

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/grnforge/grnforge/internal/expression"
	"github.com/grnforge/grnforge/internal/matrix"
)

// ReadOptions holds what the caller knows of a table.
type ReadOptions struct {
	// GenesIn overrides all evidence of the orientation.
	GenesIn Orientation
	// Hints are names that are expected among the genes, such as the regulators.
	Hints []string
	// Layer and Sheet pick a matrix in a file that holds several.
	Layer, Sheet string
	// SampleColumns are headings that, if the table has them, describe the samples.
	SampleColumns []string
}

// ReadExpression reads a table of delimited text, compressed or not.
// Genes that are mostly zero are stored as sparse rows.
func ReadExpression(name string, r io.Reader, o ReadOptions) (*expression.Table, error) {
	d, err := openDelimited(name, r)
	if err != nil {
		return nil, err
	}
	defer d.Close() //nolint:errcheck // it can only repeat a read's error

	t := &tableReader{delimited: d, hints: make(map[string]bool, len(o.Hints))}
	for _, hint := range o.Hints {
		t.hints[hint] = true
	}
	if t.layout, err = findLayout(d, o, t.hints); err != nil {
		return nil, err
	}
	if o.GenesIn == GenesInRows && t.label == absent {
		return nil, d.errorf(t.headerLine, "genes are said to be in rows, but the first column holds no names")
	}
	t.genesIn = t.fixedOrientation(o.GenesIn)
	if err := t.checkShape(t.headerLine); err != nil {
		return nil, err
	}
	t.values.Cols, t.scratch = len(t.names), make([]float32, len(t.names))
	t.amongFractions = slices.ContainsFunc(d.preview[0].cells, isFraction)
	if err := d.each(t.readRow); err != nil {
		return nil, err
	}
	return t.table()
}

// tableReader gathers a table's rows as they lie in the file.
type tableReader struct {
	*delimited
	layout
	hints          map[string]bool
	genesIn        Orientation
	amongFractions bool
	scratch        []float32

	values      matrix.Matrix
	rowLines    []int
	labels      []string // in a table without labels, the first value of each row, as text
	seriesNames []string
	times       []float64
}

func (t *tableReader) readRow(line int, text []byte) error {
	t.rowLines = append(t.rowLines, line)
	if err := t.checkShape(line); err != nil {
		return err
	}
	rest, err := t.readLeading(line, text)
	if err != nil {
		return err
	}
	if err := t.readValues(line, rest); err != nil {
		return err
	}
	t.values.Rows = append(t.values.Rows, packRow(t.scratch))
	return nil
}

// readLeading reads the cells before the values, and returns the rest of the row.
func (t *tableReader) readLeading(line int, text []byte) ([]byte, error) {
	for i, heading := range t.leading {
		cell, rest, err := t.sep.cut(text)
		switch {
		case err != nil:
		case !utf8.Valid(cell):
			err = errNotUTF8
		case i == t.label:
			t.labels = append(t.labels, string(cell))
		case i == t.series:
			t.seriesNames = append(t.seriesNames, string(cell))
		case i == t.time:
			err = t.readTime(string(cell))
		}
		if err != nil {
			return nil, t.errorAt(line, "column "+shown(heading), err)
		}
		text = rest
	}
	if t.label == absent {
		first, _, _ := t.sep.cut(text) // readValues reports its error
		t.labels = append(t.labels, string(first))
	}
	return text, nil
}

func (t *tableReader) readTime(cell string) error {
	value, err := t.number(cell)
	if errors.Is(err, errMissing) {
		value, err = math.NaN(), nil
	}
	t.times = append(t.times, value)
	return err
}

// readValues fills scratch from the cells of text.
func (t *tableReader) readValues(line int, text []byte) error {
	n := 0
	for text != nil {
		var scanned int
		scanned, text = scanPlain(t.scratch[n:], text, byte(t.sep), t.mark)
		if n += scanned; text == nil || n == len(t.scratch) {
			break
		}
		cell, rest, err := t.sep.cut(text)
		if err == nil {
			t.scratch[n], err = t.value(string(cell))
		}
		if err != nil {
			return t.errorAt(line, t.place(n), err)
		}
		n, text = n+1, rest
	}
	extra, err := t.sep.split(nil, text)
	if n += len(extra); err == nil && n != len(t.scratch) {
		err = fmt.Errorf("got %d values, want %d", n, len(t.scratch))
	}
	if err != nil {
		return t.errorAt(line, t.place(absent), err)
	}
	return nil
}

func (t *tableReader) value(cell string) (float32, error) {
	value, err := t.number(cell)
	if err == nil && math.IsInf(float64(float32(value)), 0) {
		err = fmt.Errorf("%s is beyond the largest value, %.1e", shown(cell), math.MaxFloat32)
	}
	if float32(value) == 0 {
		return 0, err // never minus zero, which a sparse row would lose
	}
	return float32(value), err
}

// orientation is the best that the rows read so far allow.
func (t *tableReader) orientation() Orientation {
	if t.genesIn != Unknown {
		return t.genesIn
	}
	return orientationOf(t.leading[t.label], t.labels, t.names, t.hints)
}

// place names the last row, if it has a label, and a column of values unless that is absent.
func (t *tableReader) place(col int) string {
	rowNoun, columnNoun := t.orientation().nouns()
	var parts []string
	if t.label != absent {
		parts = append(parts, rowNoun+" "+shown(t.labels[len(t.labels)-1]))
	}
	if col != absent {
		parts = append(parts, columnNoun+" "+shown(t.names[col]))
	}
	return strings.Join(parts, ", ")
}

// checkShape refuses a table as soon as it is too large whichever way it may lie.
func (t *tableReader) checkShape(line int) error {
	fits := func(genes, samples int) bool { return genes <= expression.MaxGenes && samples <= expression.MaxSamples }
	rows, columns := len(t.rowLines), len(t.names)
	if t.genesIn != GenesInColumns && fits(rows, columns) || t.genesIn != GenesInRows && fits(columns, rows) {
		return nil
	}
	return t.errorf(line, "the table is larger than the limit of %d genes and %d samples", expression.MaxGenes, expression.MaxSamples)
}

// table turns the rows to lie gene by gene, and checks the names.
func (t *tableReader) table() (*expression.Table, error) {
	if t.genesIn = t.orientation(); t.genesIn == Unknown {
		return nil, t.errorf(0, "cannot tell whether the genes are the rows (%s, ...) or the columns (%s, ...); "+
			"say which with --genes-in rows or --genes-in columns", shown(t.labels[0]), shown(t.names[0]))
	}
	if err := t.checkShape(0); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(t.names, func(name string) bool { return !utf8.ValidString(name) }) {
		return nil, t.errorAt(t.headerLine, "", errNotUTF8)
	}
	if last := len(t.labels) - 1; totalHeadings.has(t.labels[last]) {
		return nil, t.errorAt(t.rowLines[last], "row "+shown(t.labels[last]), errTotal)
	}
	if t.genesIn == GenesInRows {
		if err := t.checkGenes(t.labels, func(i int) (int, string) { return t.rowLines[i], fmt.Sprint("line ", t.rowLines[i]) }); err != nil {
			return nil, err
		}
		return &expression.Table{Genes: t.labels, Samples: t.names, Values: t.values}, nil
	}
	if err := t.checkGenes(t.names, func(i int) (int, string) { return t.headerLine, fmt.Sprint("column ", len(t.leading)+i+1) }); err != nil {
		return nil, err
	}
	table := &expression.Table{Genes: t.names, Series: t.seriesNames}
	if t.label != absent {
		table.Samples = t.labels
	} else if err := t.checkFirstGene(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(t.times, func(time float64) bool { return !math.IsNaN(time) }) {
		table.Times = t.times
	}
	table.Values = transpose(t.values)
	return table, nil
}

// checkGenes refuses an empty or repeated name. locate gives a gene's line, and its position in words.
func (t *tableReader) checkGenes(genes []string, locate func(i int) (line int, position string)) error {
	if i := slices.Index(genes, ""); i >= 0 {
		line, position := locate(i)
		return t.errorf(line, "the gene in %s has no name", position)
	}
	if twice := firstRepeat(genes); twice != nil {
		_, first := locate(twice[0])
		line, second := locate(twice[1])
		return t.errorAt(line, "gene "+shown(genes[twice[0]]), fmt.Errorf("the name is in both %s and %s", first, second))
	}
	return nil
}

// checkFirstGene keeps a column of numeric labels under an unfamiliar heading from becoming a gene.
func (t *tableReader) checkFirstGene() error {
	// G1 is named like G10, and geneA like geneB.
	stem := func(name string) string { return strings.TrimRight(name[:len(name)-1], "0123456789") }
	name := t.names[0]
	namedLikeNext := len(t.names) > 1 && stem(name) == stem(t.names[1])
	if t.hints[name] || namedLikeNext || !looksLikeIdentifiers(t.labels, t.amongFractions) {
		return nil
	}
	return t.errorAt(t.headerLine, "column "+shown(name), errors.New(`its numbers look like row labels, not expression; `+
		`head it "sample" or "gene" if they are labels, or move it to the right if it is a gene`))
}

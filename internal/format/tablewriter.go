package format

import (
	"io"
	"math"
	"slices"
	"strconv"
)

// TableColumn is a heading with some cells, which are texts or numbers.
type TableColumn struct {
	Name    string
	Texts   []string
	Numbers []float64
}

func (c TableColumn) rows() int { return len(c.Texts) + len(c.Numbers) }

// WriteTable writes rows as TSV, after their headings if header is set. NaN is an empty cell.
// Texts keep their spelling, as in a network's TSV, so the file must not be named .csv.
func WriteTable(w io.Writer, columns []TableColumn, header bool) error {
	if len(columns) == 0 || slices.ContainsFunc(columns, func(c TableColumn) bool { return max(len(c.Texts), len(c.Numbers)) != columns[0].rows() }) {
		return errRagged
	}
	l := lineWriter{w: w}
	if header {
		for _, column := range columns {
			l.cell(column.Name)
		}
		l.endRow()
	}
	for i := range columns[0].rows() {
		for _, column := range columns {
			if len(column.Texts) > 0 {
				l.cell(column.Texts[i])
			} else {
				l.text = append(appendNumber(l.text, column.Numbers[i]), '\t')
			}
		}
		l.endRow()
	}
	return l.flush()
}

// appendNumber writes no more digits than a number has: most were computed in single precision.
func appendNumber(text []byte, number float64) []byte {
	switch {
	case math.IsNaN(number):
		return text
	case number == math.Trunc(number) && math.Abs(number) < 1e15:
		return strconv.AppendInt(text, int64(number), 10)
	case float64(float32(number)) == number:
		return appendValue(text, float32(number))
	}
	return strconv.AppendFloat(text, number, 'g', -1, 64)
}

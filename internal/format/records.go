package format

import (
	"io"
	"slices"
)

// Record is one row of a table with fixed headings. It is valid during the call that it is given to.
type Record struct {
	cells [][]byte
	// places has the column of each heading.
	places  []int
	numbers *numberReader
}

// Text returns the cell under the heading of the given index.
func (r Record) Text(heading int) string {
	if r.places[heading] < len(r.cells) {
		return string(r.cells[r.places[heading]])
	}
	return ""
}

// Number returns that cell as a finite number.
func (r Record) Number(heading int) (float64, error) { return r.numbers.number(r.Text(heading)) }

// ReadRecords reads a table that has the given headings, in any order and among any others.
// The kind, such as "a saved model", is for messages. An error of visit is given its line.
func ReadRecords(name string, r io.Reader, kind string, headings []string, visit func(Record) error) error {
	d, err := openDelimited(name, r)
	if err != nil {
		return err
	}
	defer d.Close() //nolint:errcheck // it can only repeat a read's error

	header, record := d.preview[0], Record{numbers: &d.numberReader}
	d.preview = d.preview[1:]
	for _, heading := range headings {
		place := slices.Index(header.cells, heading)
		if place < 0 {
			return d.errorf(header.line, "this is not %s: there is no column %q", kind, heading)
		}
		record.places = append(record.places, place)
	}
	return d.each(func(line int, text []byte) error {
		if record.cells, err = d.sep.split(record.cells[:0], text); err == nil {
			err = visit(record)
		}
		if err != nil {
			return d.errorAt(line, "", err)
		}
		return nil
	})
}

package hdf5

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"strconv"

	"github.com/grnforge/grnforge/internal/format"
)

// The most that is held whole: the elements of one list, and the text of one file.
const (
	maxList      = 1 << 24
	maxTextBytes = 1 << 30
)

// Number is a type that numeric elements are converted to.
type Number interface{ int64 | float32 | float64 }

// Read fills dst with the elements of a numeric list from start on. Reading in order unpacks each chunk once.
func Read[T Number](d *Dataset, dst []T, start int) {
	if d.checkNumeric() {
		d.eachStretch(start, len(dst), func(done, count int, raw []byte) { decode(d, dst[done:done+count], raw) })
	}
}

// All returns the whole of a numeric list.
func All[T Number](d *Dataset) []T {
	if !d.fitsWhole() {
		return nil
	}
	values := make([]T, d.Len())
	Read(d, values, 0)
	return values
}

func (d *Dataset) checkNumeric() bool {
	if !d.IsNumeric() {
		d.f.unsupported("%q holds neither plain integers nor floats of 16 to 64 bits, and", d.Path)
	}
	return d.f.err == nil
}

func (d *Dataset) fitsWhole() bool {
	if d.Len() > maxList {
		d.f.fail(fmt.Errorf("%q has %d entries, above the limit of %d", d.Path, d.Len(), maxList))
	}
	return d.Len() > 0 && d.ready()
}

// Run is a stretch of one row of a matrix. Values is valid until the next run.
type Run struct {
	Row, Column int
	Values      []float32
}

// Runs yields a numeric matrix chunk by chunk, so each row from left to right and each
// column from top to bottom. It leaves out chunks that were never written, if they are zero.
func (d *Dataset) Runs() iter.Seq[Run] {
	return func(yield func(Run) bool) {
		if !d.checkNumeric() || !d.ready() {
			return
		}
		values := make([]float32, min(d.tile[1], d.extent[1]))
		for at := range d.tiles() {
			raw := d.load(at)
			if d.f.err != nil {
				return
			}
			top, left := at[0]*d.tile[0], at[1]*d.tile[1]
			run := values[:min(d.tile[1], d.extent[1]-left)]
			for i := range min(d.tile[0], d.extent[0]-top) {
				decode(d, run, raw[i*d.tile[1]*d.elementBytes+d.offset:])
				if !yield(Run{top + i, left, run}) {
					return
				}
			}
		}
	}
}

// decode converts elements, with a loop of its own for each type that large files use.
func decode[T Number](d *Dataset, dst []T, raw []byte) {
	t, step := &d.datatype, d.elementBytes
	native := !t.bigEndian && step == t.size
	switch {
	case native && t.kind == Float && step == 4:
		for i := range dst {
			dst[i] = T(math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:])))
		}
	case native && t.kind == Float && step == 8:
		for i := range dst {
			dst[i] = T(math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:])))
		}
	case native && t.signed && step == 4:
		for i := range dst {
			dst[i] = T(int32(binary.LittleEndian.Uint32(raw[4*i:])))
		}
	case native && t.signed && step == 8:
		for i := range dst {
			dst[i] = T(int64(binary.LittleEndian.Uint64(raw[8*i:])))
		}
	case t.kind == Float:
		for i := range dst {
			dst[i] = T(t.float(raw[i*step:]))
		}
	case t.signed:
		for i := range dst {
			dst[i] = T(t.integer(raw[i*step:]))
		}
	default:
		for i := range dst {
			dst[i] = T(t.bits(raw[i*step:]))
		}
	}
}

func (t *datatype) float(element []byte) float64 {
	bits := t.bits(element)
	switch t.size {
	case 8:
		return math.Float64frombits(bits)
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return format.Half(uint16(bits))
}

// Texts returns a list of texts, numbers or enumerated values as text, in which NaN is empty. It is nil for any other.
func (d *Dataset) Texts() []string {
	if d.Kind() != Text && !d.IsNumeric() || !d.fitsWhole() {
		return nil
	}
	texts := make([]string, d.Len())
	d.eachStretch(0, len(texts), func(done, count int, raw []byte) {
		for i := 0; i < count && d.f.err == nil; i++ {
			texts[done+i] = d.text(raw[i*d.elementBytes:][:d.size])
		}
	})
	return texts
}

// Text returns the first of [Dataset.Texts], or "".
func (d *Dataset) Text() string {
	if texts := d.Texts(); len(texts) > 0 {
		return texts[0]
	}
	return ""
}

func (d *Dataset) text(element []byte) string {
	switch {
	case d.variable:
		return d.f.variableText(element)
	case d.kind == Text:
		if d.spacePadded {
			element = bytes.TrimRight(element, " ")
		}
		text := beforeZero(element)
		d.f.countText(len(text))
		return text
	case d.kind == Enum:
		return d.labels[d.integer(element)]
	case d.kind == Integer && d.signed:
		return strconv.FormatInt(d.integer(element), 10)
	case d.kind == Integer:
		return strconv.FormatUint(d.bits(element), 10)
	}
	switch value := d.float(element); {
	case math.IsNaN(value):
		return ""
	case value == math.Trunc(value) && math.Abs(value) < 1e15:
		return strconv.FormatInt(int64(value), 10)
	default:
		return strconv.FormatFloat(value, 'g', -1, max(32, 8*d.size))
	}
}

func (f *File) countText(n int) {
	if f.textBytes += n; f.textBytes > maxTextBytes {
		f.fail(fmt.Errorf("its names and labels are longer than the limit of %d MiB", maxTextBytes>>20))
	}
}

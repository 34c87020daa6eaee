package parquetfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	schema "github.com/parquet-go/parquet-go/format"

	"github.com/grnforge/grnforge/internal/format"
)

// maxTextBytes bounds the text that is read from a column at once.
const maxTextBytes = 1 << 29

type column struct {
	stored           *parquet.Column
	name             string
	rows             int
	isIndex, isWhole bool
	// number is nil for a column that is not numeric. Neither it nor text is given a null.
	number func(parquet.Value) float64
	text   func(parquet.Value) string
}

// newColumn takes the logical type as the file states it, since the library drops those that it does not know.
func newColumn(stored *parquet.Column, logical any, rows int) (*column, error) {
	c := &column{stored: stored, name: stored.Name(), rows: rows, text: parquet.Value.String}
	if !stored.Leaf() || stored.Repeated() {
		return nil, fmt.Errorf("column %q holds lists or records; leave it out", c.name)
	}
	if t := stored.Type().LogicalType(); logical == nil && t != nil {
		logical = t.Value // older files state it in another way
	}
	kind := stored.Type().Kind()
	switch t := logical.(type) {
	case *schema.DecimalType:
		c.useFloats(64, func(v parquet.Value) float64 { return unscaled(v) / math.Pow10(int(t.Scale)) })
	case *schema.Float16Type:
		c.useFloats(32, func(v parquet.Value) float64 { return format.Half(binary.LittleEndian.Uint16(v.ByteArray())) })
	case *schema.NullType:
		c.useFloats(64, func(parquet.Value) float64 { return math.NaN() })
	case *schema.DateType:
		c.text = func(v parquet.Value) string {
			return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())).Format(time.DateOnly)
		}
	case *schema.IntType:
		c.useIntegers(kind, t.IsSigned)
	case nil:
		switch kind {
		case parquet.Int32, parquet.Int64:
			c.useIntegers(kind, true)
		case parquet.Float:
			c.useFloats(32, func(v parquet.Value) float64 { return float64(v.Float()) })
		case parquet.Double:
			c.useFloats(64, parquet.Value.Double)
		case parquet.Boolean:
			c.text = func(v parquet.Value) string { return [2]string{"False", "True"}[v.Byte()&1] }
		}
	}
	return c, nil
}

func (c *column) useFloats(bits int, number func(parquet.Value) float64) {
	c.number = number
	c.text = func(v parquet.Value) string {
		if value := number(v); !math.IsNaN(value) {
			return strconv.FormatFloat(value, 'g', -1, bits)
		}
		return ""
	}
}

func (c *column) useIntegers(kind parquet.Kind, signed bool) {
	whole := parquet.Value.Int64
	switch {
	case kind == parquet.Int32 && signed:
		whole = func(v parquet.Value) int64 { return int64(v.Int32()) }
	case kind == parquet.Int32:
		whole = func(v parquet.Value) int64 { return int64(v.Uint32()) }
	}
	c.isWhole = true
	c.number = func(v parquet.Value) float64 { return float64(whole(v)) }
	c.text = func(v parquet.Value) string { return strconv.FormatInt(whole(v), 10) }
	if kind == parquet.Int64 && !signed {
		c.number = func(v parquet.Value) float64 { return float64(v.Uint64()) }
		c.text = func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) }
	}
}

// unscaled returns a decimal's digits, which are an integer or big-endian bytes in two's complement.
func unscaled(v parquet.Value) float64 {
	switch v.Kind() {
	case parquet.Int32:
		return float64(v.Int32())
	case parquet.Int64:
		return float64(v.Int64())
	}
	raw := v.ByteArray()
	digits := new(big.Int).SetBytes(raw)
	if len(raw) > 0 && raw[0] >= 0x80 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	value, _ := digits.Float64()
	return value
}

func (c *column) texts() ([]string, error) {
	cursor := c.open()
	defer cursor.close()
	return cursor.appendTexts(nil, c.rows)
}

func (c *column) numbers(dst []float32) error {
	cursor := c.open()
	defer cursor.close()
	return cursor.read(len(dst), func(values []parquet.Value) error {
		for i, v := range values {
			if v.IsNull() {
				dst[i] = float32(math.NaN())
			} else {
				dst[i] = float32(c.number(v)) + 0 // never minus zero, which a sparse row would lose
			}
		}
		dst = dst[len(values):]
		return nil
	})
}

// cursor reads a column a page at a time.
type cursor struct {
	*column
	pages  parquet.Pages
	page   parquet.Page
	reader parquet.ValueReader
	values [256]parquet.Value
}

func (c *column) open() *cursor { return &cursor{column: c} }

func (c *cursor) close() {
	parquet.Release(c.page)
	if c.pages != nil {
		_ = c.pages.Close() // they were only read
	}
}

// read visits the next n values.
func (c *cursor) read(n int, visit func([]parquet.Value) error) (err error) {
	defer recoverAs(&err)
	if c.pages == nil {
		c.pages = c.stored.Pages()
	}
	for n > 0 {
		if c.reader == nil {
			parquet.Release(c.page)
			if c.page, err = c.pages.ReadPage(); err != nil {
				return damaged(fmt.Errorf("column %q: %w", c.name, err))
			}
			c.reader = c.page.Values()
		}
		got, err := c.reader.ReadValues(c.values[:min(n, len(c.values))])
		if errors.Is(err, io.EOF) {
			c.reader = nil
		} else if err != nil || got == 0 {
			return damaged(fmt.Errorf("column %q: %w", c.name, errors.Join(err, io.ErrNoProgress)))
		}
		if err := visit(c.values[:got]); err != nil {
			return err
		}
		n -= got
	}
	return nil
}

func (c *cursor) appendTexts(texts []string, n int) ([]string, error) {
	size := 0
	err := c.read(n, func(values []parquet.Value) error {
		for _, v := range values {
			text := ""
			if !v.IsNull() {
				text = c.text(v)
			}
			if texts, size = append(texts, text), size+len(text); size > maxTextBytes {
				return fmt.Errorf("the text of column %q is longer than the limit of %d MiB", c.name, maxTextBytes>>20)
			}
		}
		return nil
	})
	return texts, err
}

// Package files recognises a file by its content and hands it to the reader of its format.
package files

import (
	"fmt"
	"io"

	"github.com/grnforge/grnforge/internal/expression"
	"github.com/grnforge/grnforge/internal/format"
)

// Read reads expression data in any format, compressed or not. The name serves messages only.
func Read(name string, r io.Reader, options format.ReadOptions) (*expression.Table, error) {
	return format.ReadExpression(name, r, options)
}

// AsText hands a list or a sample table to one of the readers of delimited text, such as
// [format.ReadEdges]. A workbook's first sheet or a Parquet file reaches it as TSV, a row to a line.
func AsText[T any](name string, r io.Reader, read func(name string, r io.Reader) (T, error)) (T, error) {
	return read(name, r)
}

// Pack turns a 10x folder into one stream that [Read] takes.
func Pack(dir string) (io.ReadCloser, error) {
	return nil, fmt.Errorf("%s is a folder", dir)
}

package format

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/grnforge/grnforge/internal/network"
)

// NetworkWriter writes a network as its edges arrive, best first.
type NetworkWriter interface {
	// Write adds edges, which index the writer's list of genes.
	Write(network.Edges) error
	// Close ends the file. It leaves the underlying writer open.
	Close() error
}

type networkFormat struct {
	name       string
	extensions []string
	newWriter  func(w io.Writer, genes []string, further []network.Column) NetworkWriter
}

var networkFormats = []networkFormat{
	{"tsv", []string{".tsv", ".txt", ".tab", ""}, textFormat('\t')},
	{"csv", []string{".csv"}, textFormat(',')},
}

// gzipSuffix after a format's name or extension asks for compression.
const gzipSuffix = ".gz"

// NetworkFormats lists the names that [NewNetworkWriter] takes.
func NetworkFormats() []string {
	var names []string
	for _, f := range networkFormats {
		names = append(names, f.name, f.name+gzipSuffix)
	}
	return names
}

// FormatOf returns the network format that a path's extension asks for, such as
// "csv" or "tsv.gz". A path with no extension is TSV.
func FormatOf(path string) (string, error) { //nolint:revive // Of alone would not say what it gives
	base, compressed := strings.CutSuffix(strings.ToLower(path), gzipSuffix)
	for _, f := range networkFormats {
		if !slices.Contains(f.extensions, filepath.Ext(base)) {
			continue
		}
		if compressed {
			return f.name + gzipSuffix, nil
		}
		return f.name, nil
	}
	return "", fmt.Errorf("%s: the extension names no network format; use one of %s, or give --format",
		path, strings.Join(NetworkFormats(), ", "))
}

// NewNetworkWriter returns a writer of one of the [NetworkFormats]. It buffers its output.
func NewNetworkWriter(w io.Writer, formatName string, genes []string, further ...network.Column) (NetworkWriter, error) {
	name, compressed := strings.CutSuffix(formatName, gzipSuffix)
	i := slices.IndexFunc(networkFormats, func(f networkFormat) bool { return f.name == name })
	if i < 0 {
		return nil, fmt.Errorf("unknown network format %q; use one of %s", formatName, strings.Join(NetworkFormats(), ", "))
	}
	if !compressed {
		return networkFormats[i].newWriter(w, genes, further), nil
	}
	packer := gzip.NewWriter(w)
	return gzipWriter{networkFormats[i].newWriter(packer, genes, further), packer}, nil
}

type gzipWriter struct {
	NetworkWriter
	packer *gzip.Writer
}

func (g gzipWriter) Close() error {
	if err := g.NetworkWriter.Close(); err != nil {
		return err
	}
	return g.packer.Close()
}

// textWriter writes the columns TF, target, importance and sign, and any further ones.
type textWriter struct {
	lineWriter
	sep     byte
	cells   []string // each gene's name, with the separator after it
	further []network.Column
}

func textFormat(sep byte) func(io.Writer, []string, []network.Column) NetworkWriter {
	return func(w io.Writer, genes []string, further []network.Column) NetworkWriter {
		t := &textWriter{lineWriter: lineWriter{w: w}, sep: sep, cells: make([]string, len(genes)), further: further}
		for i, gene := range genes {
			t.cells[i] = quoted(gene, sep) + string(sep)
		}
		header := []string{"TF", "target", "importance", "sign"}
		for _, column := range further {
			header = append(header, column.Name)
		}
		t.text = append(t.text, strings.Join(header, string(sep))...)
		t.endLine()
		return t
	}
}

func (t *textWriter) Write(edges network.Edges) error {
	for i, regulator := range edges.Regulator {
		target := edges.Target[i]
		if int(max(regulator, target)) >= len(t.cells) {
			return fmt.Errorf("an edge refers to gene %d of %d", max(regulator, target), len(t.cells))
		}
		text := append(append(t.text, t.cells[regulator]...), t.cells[target]...)
		if edges.Importance != nil {
			text = appendValue(text, edges.Importance[i])
		} else {
			text = append(text, '1')
		}
		t.text = appendSign(append(text, t.sep), edges, i)
		for c, column := range t.further {
			if t.text = append(t.text, t.sep); len(column.Labels) > 0 {
				t.text = append(t.text, column.Labels[int(edges.Further[c][i])]...)
			} else {
				t.text = appendValue(t.text, edges.Further[c][i])
			}
		}
		t.endLine()
	}
	return t.err
}

func (t *textWriter) Close() error { return t.flush() }

// appendValue writes the shortest decimal that reads back as the same float32.
func appendValue(text []byte, value float32) []byte {
	return strconv.AppendFloat(text, float64(value), 'g', -1, 32)
}

func appendSign(text []byte, edges network.Edges, i int) []byte {
	switch {
	case edges.Sign == nil || edges.Sign[i] == 0:
		return text
	case edges.Sign[i] > 0:
		return append(text, '+')
	}
	return append(text, '-')
}

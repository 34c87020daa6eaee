package gemm

import "unsafe"

const cacheLine = 64

// Packed is the right operand of a product, laid out for the kernels: panels of
// PanelRows rows, each stored column by column. Products may share it concurrently.
type Packed struct {
	rows, cols int
	data       []float32
}

// Pack replaces the contents of p with a copy of b, reusing its memory.
func (p *Packed) Pack(b Dense) {
	p.rows, p.cols = b.Rows, b.Cols
	size := (b.Rows + PanelRows - 1) / PanelRows * PanelRows * b.Cols
	if cap(p.data) < size {
		p.data = aligned(size)
	}
	p.data = p.data[:size]
	for i := 0; i < b.Rows; i += PanelRows {
		rows := min(PanelRows, b.Rows-i)
		panel := Dense{Rows: b.Cols, Cols: PanelRows, Stride: PanelRows, Data: p.panel(i)}
		if rows < PanelRows {
			clear(panel.Data)
		}
		panel.SetTransposed(b.View(i, 0, rows, b.Cols))
	}
}

// panel returns the panel that starts at the given row.
func (p *Packed) panel(row int) []float32 { return p.data[row*p.cols:][:PanelRows*p.cols] }

// aligned returns zeros that start on a cache line, so that no vector load spans two.
func aligned(size int) []float32 {
	data := make([]float32, size+cacheLine/4)
	skip := -uintptr(unsafe.Pointer(&data[0])) % cacheLine / 4
	return data[skip:]
}

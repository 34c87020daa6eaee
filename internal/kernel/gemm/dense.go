package gemm

// Dense is a row-major matrix whose row i starts at Data[i*Stride].
type Dense struct {
	Rows, Cols, Stride int
	Data               []float32
}

// NewDense returns a matrix of zeros with no gap between its rows.
func NewDense(rows, cols int) Dense {
	return Dense{Rows: rows, Cols: cols, Stride: cols, Data: make([]float32, rows*cols)}
}

// Row returns row i, without copying.
func (d Dense) Row(i int) []float32 { return d.Data[i*d.Stride:][:d.Cols] }

// View returns the rows × cols part that starts at row i and column j, without copying.
// The part must not be empty.
func (d Dense) View(i, j, rows, cols int) Dense {
	return Dense{Rows: rows, Cols: cols, Stride: d.Stride, Data: d.Data[i*d.Stride+j:][:(rows-1)*d.Stride+cols]}
}

// SetTransposed writes the transpose of src to the top left corner of d.
func (d Dense) SetTransposed(src Dense) {
	// Eight rows at a time, so that writes fill half a cache line and reads stay in order.
	i := 0
	for ; i+8 <= src.Rows; i += 8 {
		r0, r1, r2, r3 := src.Row(i), src.Row(i+1), src.Row(i+2), src.Row(i+3)
		r4, r5, r6, r7 := src.Row(i+4), src.Row(i+5), src.Row(i+6), src.Row(i+7)
		for j := range r0 {
			to := (*[8]float32)(d.Data[j*d.Stride+i:])
			to[0], to[1], to[2], to[3] = r0[j], r1[j], r2[j], r3[j]
			to[4], to[5], to[6], to[7] = r4[j], r5[j], r6[j], r7[j]
		}
	}
	for ; i < src.Rows; i++ {
		for j, value := range src.Row(i) {
			d.Data[j*d.Stride+i] = value
		}
	}
}

func (d Dense) copyFrom(src Dense) {
	for i := range src.Rows {
		copy(d.Row(i), src.Row(i))
	}
}

package gemm

import "github.com/grnforge/grnforge/internal/kernel"

func denseTile(c, a Dense, panel []float32) {
	switch kernel.Active {
	case kernel.AVX512:
		denseTileAVX512(&c.Data[0], c.Stride, &a.Data[0], a.Stride, &panel[0], a.Cols)
	case kernel.AVX2:
		denseTileAVX2(&c.Data[0], c.Stride, &a.Data[0], a.Stride, &panel[0], a.Cols)
	case kernel.Plain:
		denseTilePlain(c, a, panel)
	}
}

func sparseRow(c *[PanelRows]float32, index []uint16, values, panel []float32) {
	switch kernel.Active {
	case kernel.AVX512:
		sparseRowAVX512(&c[0], &index[0], &values[0], len(values), &panel[0])
	case kernel.AVX2:
		sparseRowAVX2(&c[0], &index[0], &values[0], len(values), &panel[0])
	case kernel.Plain:
		sparseRowPlain(c, index, values, panel)
	}
}

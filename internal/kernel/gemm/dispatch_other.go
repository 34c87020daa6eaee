//go:build !amd64

package gemm

func denseTile(c, a Dense, panel []float32) { denseTilePlain(c, a, panel) }

func sparseRow(c *[PanelRows]float32, index []uint16, values, panel []float32) {
	sparseRowPlain(c, index, values, panel)
}

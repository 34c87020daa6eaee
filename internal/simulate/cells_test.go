package simulate

import (
	"math"
	"testing"
)

func TestCellsHaveTheDensityAskedFor(t *testing.T) {
	for _, density := range []float64{0.03, 0.3} {
		b, err := Cells(CellSettings{Genes: 400, Cells: 500, Density: density})
		if err != nil {
			t.Fatal(err)
		}
		nonZeros := 0
		for _, row := range b.Table.Values.Rows {
			nonZeros += len(row.Values)
		}
		if got := float64(nonZeros) / 400 / 500; math.Abs(got/density-1) > 0.1 {
			t.Errorf("got the density %.3f, want %g", got, density)
		}
	}
	for _, s := range []CellSettings{{Genes: 1, Cells: 9, Density: 0.1}, {Genes: 9, Cells: 9}, {Genes: 200_000, Cells: 2_000_000, Density: 0.1}} {
		if _, err := Cells(s); err == nil {
			t.Errorf("%+v was accepted", s)
		}
	}
}

package simulate

import (
	"math"
	"testing"
)

// The expected step is the paper's equation for gene 1, with the weights of its Table 1.
func TestRNNFollowsThePaper(t *testing.T) {
	clean, err := RNN(RNNSettings{Series: 10})
	if err != nil {
		t.Fatal(err)
	}
	at := func(gene, sample int) float64 { return float64(clean.Table.Values.At(gene, sample)) }
	z := -1.3*at(0, 0) + 2.86*at(2, 0) - 0.7*at(4, 0)
	if want := at(0, 0) + (1/(1+math.Exp(-z))-at(0, 0))/10; math.Abs(at(0, 1)-want) > 1e-6 || clean.Gold.Len() != 12 || clean.Table.Values.Cols != 500 {
		t.Errorf("got %v, %d edges and %d samples, want %v, 12 and 500", at(0, 1), clean.Gold.Len(), clean.Table.Values.Cols, want)
	}
	noisy, _ := RNN(RNNSettings{Series: 10, Noise: 0.1})
	squares := 0.0
	for sample, value := range noisy.Table.Values.Rows[0].Values {
		squares += math.Pow(float64(value)/at(0, sample)-1, 2)
	}
	if noise := math.Sqrt(squares / 500); math.Abs(noise-0.1) > 0.01 {
		t.Errorf("the noise is %v, want 0.1", noise)
	}
}

func TestRandomRNNKeepsToItsRegulators(t *testing.T) {
	b, err := RNN(RNNSettings{Genes: 50, Regulators: 1, Times: []float64{0, 2.5}})
	if err != nil || b.Gold.Len() != 49 {
		t.Fatalf("got %v, want an edge to each of 49 genes", err)
	}
	for _, regulator := range b.Gold.Regulator {
		if b.Gold.Genes[regulator] != b.Regulators[0] {
			t.Fatalf("%s regulates, but only %v may", b.Gold.Genes[regulator], b.Regulators)
		}
	}
}

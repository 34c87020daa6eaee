package fdr

import (
	"math"
	"testing"
)

func histogramOf(scores ...float32) *Histogram {
	h := new(Histogram)
	for _, score := range scores {
		h.Add(score, 1)
	}
	return h
}

func TestRatesFollowTheFormula(t *testing.T) {
	curve := Estimate(histogramOf(9, -8, 5, 2), histogramOf(6, 5, -3, 3, 3, 3, 2, 1), 10)
	// The cuts give 1/10, 1/20, 3/30 and 8/40. The best score takes the rate of the cut below it.
	for score, want := range map[float32]float64{9: 0.05, 8: 0.05, -5: 0.1, 2: 0.2, 0: 1} {
		if got := curve.At(score); got != want {
			t.Errorf("at %v: got %v, want %v", score, got, want)
		}
	}
}

func TestScaleRanksBetweenTheRealScores(t *testing.T) {
	scale := histogramOf(9, 5, 5, 2).Scale()
	for score, want := range map[float32]float32{10: 0.5, 9: 1, -7: 1.5, 5: 2.5, 1: 4.5} {
		if got := scale.Rank(score); got != want {
			t.Errorf("rank of %v: got %v, want %v", score, got, want)
		}
	}
}

func TestEncoding(t *testing.T) {
	h, sum := histogramOf(3, 3, 1e30), new(Histogram)
	if err := sum.AddEncoded(h.Encode()); err != nil || *sum != *h {
		t.Errorf("the histogram changed: %v", err)
	}
	for _, bad := range [][]float64{{1}, {-1, 1}, {bins, 1}, {1, math.NaN()}} {
		if sum.AddEncoded(bad) == nil {
			t.Errorf("%v was taken", bad)
		}
	}
}

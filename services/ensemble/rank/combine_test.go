package rank

import (
	"math"
	"testing"

	"github.com/grnforge/grnforge/internal/matrix"
	"github.com/grnforge/grnforge/internal/random"
)

// With a limit of 2 in 5 pairs, the other three tie at rank 4.
func TestPairsBeyondTheLimitTieLast(t *testing.T) {
	members := []Member{
		{matrix.FromDense(5, []float32{5, 4, 3, 2, 1}), 1},
		{matrix.FromDense(5, []float32{1, 5, 2, 3, 4}), 1},
	}
	scores, cut, err := Combine(t.Context(), members, []int{-1}, Borda, 2)
	if err != nil || !cut {
		t.Fatalf("got cut = %v, %v", cut, err)
	}
	got := scores.Dense(make([]float32, 5), 0)
	for i, want := range []float64{1 - 2.5/6, 1 - 1.5/6, 0, 0, 1 - 3.0/6} {
		if math.Abs(float64(got[i])-want) > 1e-6 {
			t.Errorf("pair %d scores %v, want %v", i, got[i], want)
		}
	}
}

func BenchmarkCombineFourMembersOfAMillionPairs(b *testing.B) {
	const regulators, targets = 250, 4000
	r := random.New(1, "benchmark")
	members := make([]Member, 4)
	for i := range members {
		values := make([]float32, regulators*targets)
		for k := range values {
			values[k] = float32(r.NormFloat64())
		}
		members[i] = Member{matrix.FromDense(regulators, values), 1}
	}
	for b.Loop() {
		if _, _, err := Combine(b.Context(), members, make([]int, targets), LogRank, 1e7); err != nil {
			b.Fatal(err)
		}
	}
}

package plan_test

import (
	"path/filepath"
	"testing"

	"github.com/grnforge/grnforge/services/gateway/plan"
)

func TestRatesAndStabilityAreTheSameWhenShardsCombine(t *testing.T) {
	dir, whole := t.TempDir(), *plan.WholeValues
	defer func() { *plan.WholeValues = whole }()
	grnforge(t, "simulate", "hill", "--genes", "70", "--samples", "30", "--noise", "0.7", "-o", dir)
	for _, flags := range [][]string{{}, {"--known", filepath.Join(dir, "gold.tsv")}} {
		args := append([]string{
			"infer", filepath.Join(dir, "expression.tsv"), "--method", "ridge,clr,precision", "--fdr", "0.5", "--permutations", "3", "--bootstrap", "3",
		}, flags...)
		*plan.WholeValues = whole
		want := grnforge(t, args...)
		if *plan.WholeValues = 0; grnforge(t, args...) != want {
			t.Errorf("%v: the networks differ", flags)
		}
	}
}

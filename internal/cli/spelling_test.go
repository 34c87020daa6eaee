package cli

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestEvaluateAndCombineMatchNamesAndReadParquet(t *testing.T) {
	s := simulated(t, "cells", "--cells", "200", "--genes", "150", "--regulators", "5")
	s.expression = filepath.Dir(s.expression)
	network, parquet := s.infer(t, "--method", "ridge"), filepath.Join(t.TempDir(), "network.parquet")
	s.infer(t, "--method", "ridge", "-o", parquet)
	text, respelled := write(t, "a.tsv", network), write(t, "b.tsv", strings.Map(swapCase, network))

	wantScores, _ := run(t, "evaluate", text, "--gold", s.gold)
	wantEdges, _ := run(t, "combine", text, text)
	for _, other := range []string{parquet, respelled} {
		if got, _ := run(t, "combine", text, other); got != wantEdges {
			t.Errorf("combining with %s gave other edges than with a copy", other)
		}
		if got, _ := run(t, "evaluate", other, "--gold", s.gold); got != wantScores {
			t.Errorf("%s: got\n%swant\n%s", other, got, wantScores)
		}
	}
	refused(t, "look swapped", "evaluate", text, "--gold", write(t, "gold.tsv", strings.Replace(network, "TF\ttarget", "target\tTF", 1)))
}

func swapCase(r rune) rune {
	if lower := r | ' '; 'a' <= lower && lower <= 'z' {
		return r ^ ' '
	}
	return r
}

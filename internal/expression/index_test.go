package expression

import (
	"slices"
	"testing"
)

func TestRespellNeverMergesTwoNames(t *testing.T) {
	got := Respell([]string{"SOX2", "Dl", "dl", "cafe\u0301", "AB", "other"}, []string{"Sox2", "Dl", "café", "Ab", "aB"})
	if want := []string{"Sox2", "Dl", "dl", "café", "AB", "other"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

package format

import (
	"bytes"
	"math"
	"strconv"
	"testing"
)

func TestValuesAreSpelledAsByStrconv(t *testing.T) {
	var got, want []byte
	check := func(value float32) {
		got, want = appendValue(got[:0], value), strconv.AppendFloat(want[:0], float64(value), 'g', -1, 32)
		if !bytes.Equal(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	for raw := uint64(0); raw < 1<<32; raw += 4099 {
		check(math.Float32frombits(uint32(raw)))
	}
	for power := -20; power < 10; power++ {
		for n := range 1000 {
			round := float32(float64(n) * math.Pow10(power))
			check(round)
			check(math.Nextafter32(round, 0))
			check(math.Nextafter32(round, math.MaxFloat32))
		}
	}
}

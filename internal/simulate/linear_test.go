package simulate

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestLinearIsThePapersModel(t *testing.T) {
	s := LinearSettings{Regulators: 50, Targets: 1500, Samples: 40, SNR: 10}
	noisy, err := Linear(s)
	if err != nil {
		t.Fatal(err)
	}
	inputs, targets := map[uint32]int{}, map[int]int{}
	for _, target := range noisy.Gold.Target {
		inputs[target]++
	}
	for _, count := range inputs {
		targets[count]++
	}
	if want := map[int]int{2: 750, 3: 375, 4: 225, 5: 150}; !reflect.DeepEqual(targets, want) {
		t.Errorf("targets by in-degree: got %v, want %v", targets, want)
	}

	s.SNR, s.Hidden = 200, 10
	clean, err := Linear(s)
	if err != nil {
		t.Fatal(err)
	}
	if len(clean.Regulators) != 40 || len(clean.Table.Genes) != 1540 || clean.Gold.Len() >= 4275 {
		t.Fatalf("with 10 hidden: %d regulators, %d genes, %d edges", len(clean.Regulators), len(clean.Table.Genes), clean.Gold.Len())
	}
	var signal, noise float64
	for g, row := range clean.Table.Values.Rows[40:] {
		for k, value := range row.Values {
			signal, noise = signal+float64(value*value), noise+math.Pow(float64(noisy.Table.Values.At(50+g, k)-value), 2)
		}
	}
	if snr := 10 * math.Log10(signal/noise); math.Abs(snr-10) > 0.1 {
		t.Errorf("got %.2f dB, want 10", snr)
	}
}

func TestLinearRefusals(t *testing.T) {
	for want, s := range map[string]LinearSettings{
		"regulators must be from 5":   {Regulators: 4, Targets: 9, Samples: 9},
		"targets must be from 1":      {Regulators: 9, Samples: 9},
		"samples must be from 1":      {Regulators: 9, Targets: 9},
		"hidden must be from 0 to 8":  {Regulators: 9, Targets: 9, Samples: 9, Hidden: 9},
		"snr must be":                 {Regulators: 9, Targets: 9, Samples: 9, SNR: math.NaN()},
		"more than the limit of 2147": {Regulators: 9, Targets: 1e5, Samples: 1e5},
	} {
		if _, err := Linear(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", s, err, want)
		}
	}
}

package plan

import (
	"cmp"

	scoringv1 "github.com/grnforge/grnforge/gen/grnforge/scoring/v1"
)

// Expected times, from the benchmarks on one core with AVX-512. They size the
// shards and weigh the progress, so being off by a few times does no harm.
const (
	secondsPerMultiplyAdd = 2e-11
	secondsPerScore       = 2e-8 // to sign, encode and store it
)

func (s shape) productSeconds() float64 {
	return float64(s.samples) * (secondsPerMultiplyAdd*float64(s.regulators) + 5e-9)
}

func (s shape) grnboost2(options *scoringv1.Grnboost2Options) model {
	const usualTrees, samplesPerTree = 200, 4095
	nodes := float64(int(1) << options.GetDepth())
	candidates := max(1, options.GetCandidates()*float64(s.regulators))
	nanoseconds := (nodes-1)*candidates*(1+0.03*float64(min(s.samples, samplesPerTree))) + 0.09*nodes*float64(s.samples)
	return model{
		name:    "grnboost2",
		spec:    &scoringv1.Model{Method: &scoringv1.Model_Grnboost2{Grnboost2: cmp.Or(options, &scoringv1.Grnboost2Options{})}},
		seconds: 1e-9 * nanoseconds * float64(cmp.Or(options.GetTrees(), usualTrees)),
	}
}

func (s shape) ridge(options *scoringv1.RidgeOptions) model {
	return model{
		name:    "ridge",
		spec:    &scoringv1.Model{Method: &scoringv1.Model_Ridge{Ridge: cmp.Or(options, &scoringv1.RidgeOptions{})}},
		seconds: 3 * s.productSeconds(),
	}
}

func (s shape) precision(options *scoringv1.PrecisionOptions) model {
	return model{
		name:     "precision",
		spec:     &scoringv1.Model{Method: &scoringv1.Model_Precision{Precision: cmp.Or(options, &scoringv1.PrecisionOptions{})}},
		seconds:  3 * s.productSeconds(),
		surveyed: true,
	}
}

func (s shape) clr() model {
	return model{
		name:     "clr",
		spec:     &scoringv1.Model{Method: &scoringv1.Model_Clr{Clr: &scoringv1.ClrOptions{}}},
		seconds:  s.productSeconds() + 1e-8*float64(s.regulators),
		surveyed: true,
	}
}

package plan

import (
	"cmp"
	"math"

	scoringv1 "github.com/grnforge/grnforge/gen/grnforge/scoring/v1"
)

func init() {
	registerModel(entry{name: "grnboost2", description: "Gradient-boosted trees for each target, as in GRNBoost2."},
		func(p *Plan) model { return p.skippingZeros(p.shape.grnboost2(p.options().GetGrnboost2())) })
	registerModel(entry{name: "genie3", description: "A random forest for each target, as in GENIE3."},
		func(p *Plan) model { return p.shape.genie3(p.options().GetGenie3()) })
	registerModel(entry{name: "ridge", description: "Ridge regression of each target on the regulators."},
		func(p *Plan) model { return p.skippingZeros(p.shape.ridge(p.options().GetRidge())) })
	registerModel(entry{name: "precision", description: "Shrunk partial correlations, as z-scores within each target and each regulator."},
		func(p *Plan) model { return p.shape.precision(p.options().GetPrecision()) })
}

// registerModel makes a method of one model of the scoring service.
func registerModel(e entry, build func(*Plan) model) {
	registerMethod(method{e, func(p *Plan) error {
		p.models = append(p.models, build(p))
		return nil
	}})
}

// Expected times, from the benchmarks on one core with AVX-512. They size the
// shards and weigh the progress, so being off by a few times does no harm.
const (
	secondsPerMultiplyAdd = 2e-11
	secondsPerScore       = 2e-8 // to sign, encode and store it
)

// skippingZeros corrects the expected time of a model that does not visit the regulators' zeros.
func (p *Plan) skippingZeros(m model) model {
	m.seconds *= min(1, 0.2+p.density())
	return m
}

func (s shape) productSeconds() float64 {
	return float64(s.samples) * (secondsPerMultiplyAdd*float64(s.regulators) + 5e-9)
}

func (s shape) grnboost2(options *scoringv1.Grnboost2Options) model {
	const usualTrees = 200
	nodes := float64(int(1) << options.GetDepth())
	candidates := max(1, options.GetCandidates()*float64(s.regulators))
	nanoseconds := (nodes-1)*candidates*(1+0.03*float64(s.samples)) + 0.09*nodes*float64(s.samples)
	return model{
		name:    "grnboost2",
		spec:    &scoringv1.Model{Method: &scoringv1.Model_Grnboost2{Grnboost2: cmp.Or(options, &scoringv1.Grnboost2Options{})}},
		seconds: 1e-9 * nanoseconds * float64(cmp.Or(options.GetTrees(), usualTrees)),
	}
}

func (s shape) genie3(options *scoringv1.Genie3Options) model {
	draws, vectors := float64(min(s.samples, int(options.GetSamples()))), math.Ceil(math.Sqrt(float64(s.regulators))/16)
	nanoseconds := draws * (15 + vectors*2*float64(options.GetCuts()))
	return model{
		name:    "genie3",
		spec:    &scoringv1.Model{Method: &scoringv1.Model_Genie3{Genie3: cmp.Or(options, &scoringv1.Genie3Options{})}},
		seconds: 1e-9 * nanoseconds * float64(options.GetTrees()),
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

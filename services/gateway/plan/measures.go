package plan

import scoringv1 "github.com/grnforge/grnforge/gen/grnforge/scoring/v1"

func init() {
	registerModel(entry{name: "clr", description: "Correlations, as z-scores within each target and each regulator."},
		func(p *Plan) model { return p.shape.clr() })
}

func (s shape) clr() model {
	return model{
		name:     "clr",
		spec:     &scoringv1.Model{Method: &scoringv1.Model_Clr{Clr: &scoringv1.ClrOptions{}}},
		seconds:  s.productSeconds() + 1e-8*float64(s.regulators),
		surveyed: true,
	}
}

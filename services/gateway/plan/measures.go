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

// addBaseMethods adds every MEASURE:SCHEME that suits the data, each as a member of that name.
func (p *Plan) addBaseMethods() error {
	onRanks := p.shape.clr()
	onRanks.spec.Transform = scoringv1.Model_TRANSFORM_RANK
	p.models = append(p.models, p.shape.clr().as("pearson:clr", 1), onRanks.as("spearman:clr", 1))
	return nil
}

func init() {
	registerMethod(method{entry{name: "measures", description: "Every MEASURE:SCHEME that suits the data.", reads: []string{"measure"}}, (*Plan).addBaseMethods})
}

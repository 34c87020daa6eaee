package plan

import (
	"google.golang.org/protobuf/proto"

	scoringv1 "github.com/grnforge/grnforge/gen/grnforge/scoring/v1"
)

func init() {
	registerMethod(method{entry{name: auto, description: "The default: an ensemble of ridge regressions and boosted trees."}, addAuto})
}

// addAuto adds the members of the default ensemble. They err in different ways:
// trees see thresholds, ranks tame outliers, a strong penalty shares credit among
// correlated regulators, and a weak one explains indirect edges away.
func addAuto(p *Plan) error {
	trees := func(count, depth int32) model {
		return p.shape.grnboost2(&scoringv1.Grnboost2Options{Trees: &count, Depth: &depth, Subsample: proto.Float64(0.7)})
	}
	ridge := func(lambda float64) model { return p.shape.ridge(&scoringv1.RidgeOptions{Lambda: &lambda}) }
	onRanks := trees(200, 2)
	onRanks.spec.Transform = scoringv1.Model_TRANSFORM_RANK
	p.models = append(p.models,
		trees(600, 1).as("boosted stumps", 2),
		onRanks.as("boosted trees on ranks", 2),
		ridge(8).as("strong ridge", 1),
		ridge(0.1).as("weak ridge", 1))
	return nil
}

func (m model) as(name string, weight float64) model {
	m.name, m.weight = name, weight
	return m
}

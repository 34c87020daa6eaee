package plan

// addAuto adds the members of the default ensemble.
func addAuto(p *Plan) error {
	p.models = append(p.models, p.shape.ridge(nil), p.shape.precision(nil), p.shape.grnboost2(nil))
	return nil
}

package plan

import (
	"strconv"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
)

// accountFor tells in a summary what was dropped or changed between the files and the methods.
func (p *Plan) accountFor(data *prepared, s *gatewayv1.Summary) {
	omit(s, "constant genes", p.namesOf(data.selection.GetConstant()))
	omit(s, "regulators that are not in the data", p.job.GetRegulators().GetAbsent())
	omit(s, "targets that are not in the data", p.job.GetTargets().GetAbsent())
	omit(s, "known edges whose genes are not in the data", p.job.GetKnown().GetAbsent())
}

// sampleNames returns the name of each sample that is used, or its number where the data name none.
func (p *Plan) sampleNames() []string {
	if names := p.job.GetDataset().GetLabels().GetSamples(); len(names) > 0 {
		return names
	}
	names := make([]string, p.shape.samples)
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}

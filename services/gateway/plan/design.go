package plan

import (
	"slices"

	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/internal/timeseries"
)

// series returns the job's time series. There are none in steady-state data.
func (p *Plan) series() []timeseries.Series {
	return timeseries.Group(p.job.GetDesign().GetSeries(), p.job.GetDesign().GetTimes())
}

// design returns the job's design with its perturbed genes as rows of the given regulators.
func (p *Plan) design(regulators []uint32) *typev1.Design {
	given := p.job.GetDesign()
	if given == nil {
		return nil
	}
	design := &typev1.Design{Times: given.GetTimes(), Series: given.GetSeries(), Perturbed: slices.Clone(given.GetPerturbed())}
	for i, gene := range design.GetPerturbed() {
		if gene == parts.Unperturbed {
			continue
		}
		design.Perturbed[i] = parts.OtherPerturbed
		if row, found := slices.BinarySearch(regulators, uint32(gene)); found {
			design.Perturbed[i] = int32(row)
		}
	}
	return design
}

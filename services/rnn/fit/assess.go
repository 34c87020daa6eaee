package fit

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/stat"
)

const (
	// With fewer observations for each parameter, a free run can be bent through the noise.
	leastPerParameter = 3
	// Residuals are noise if their independence is at least nearlyWhite, which is a correlation of 1/7.
	nearlyWhite = 0.75
	// A misfit that leaves less than this share of the variance is too small to matter.
	negligible = 1e-3
)

// ObjectionToJoint says why a joint fit would go wrong, or returns "". A free run piles up whatever the
// model gets wrong, and the fit then spends its edges on that. The decoupled fit's filter does not.
func (d *Data) ObjectionToJoint(ctx context.Context) (string, error) {
	p := d.poseJointly()
	if size, parameters := p.Size(), len(p.Lower); size < leastPerParameter*parameters {
		return fmt.Sprintf("%d observations are too few for its %d parameters", size, parameters), nil
	}
	variance := 0.0
	for _, target := range d.Targets {
		variance += stat.PopVariance(target.Levels, nil) / float64(len(d.Targets))
	}
	if pilot := p.fitAll(ctx, p.neutral()); pilot.Error > negligible*variance && p.discounted(pilot).independence < nearlyWhite {
		return "its model strays from the data by more than noise", ctx.Err()
	}
	return "", ctx.Err()
}

package boost

import (
	"context"
	"slices"

	"github.com/grnforge/grnforge/internal/kernel/lanes"
)

// walksPerCheck is how many walks are scanned between looks at the context: some milliseconds in plain Go.
const walksPerCheck = 256

// grower grows one tree for each target of a group, and holds the buffers for it.
//
// All samples start with label 0. When node k of a level with n nodes splits, one side takes the label n+k,
// which is also the split's index.
type grower struct {
	folds []*lanes.Walks
	rate  float32

	packed, node []lanes.Packed
	labels       []lanes.Labels
	allHeldOut   []int32
	search       lanes.Search
	// unit is the residual that one packed unit stands for.
	unit   lanes.Floats
	splits [][lanes.Width]lanes.Split
	steps  []lanes.Floats
}

func newGrower(r *Regulators, s Settings) *grower {
	rows := r.folds[0].Rows() + 1
	return &grower{
		folds:      r.folds,
		rate:       float32(s.Rate),
		packed:     lanes.Rows[int32](rows),
		node:       lanes.Rows[int32](rows),
		labels:     make([]lanes.Labels, rows),
		allHeldOut: slices.Repeat([]int32{lanes.HeldOut}, rows),
		splits:     make([][lanes.Width]lanes.Split, 1<<s.Depth),
		steps:      lanes.Rows[float32](1 << s.Depth),
	}
}

// grow fits the trees, credits their splits to the regulators and takes their predictions off the residuals.
// It returns the fall in each lane's squared error, summed over the samples that the trees did not see.
func (t *grower) grow(ctx context.Context, g *group, d *draws) (gain lanes.Floats, err error) {
	fold := t.folds[d.fold]
	packed := t.pack(g.residuals[d.fold], d.bag)
	clear(t.labels)
	for nodes := 1; nodes < len(t.splits); nodes *= 2 {
		for k := range nodes {
			total := lanes.Keep(t.node, packed, t.labels, k)
			t.search.Reset(&total, &g.self)
			for walks := range slices.Chunk(d.walks[nodes+k], walksPerCheck) {
				if err := ctx.Err(); err != nil {
					return gain, err
				}
				fold.Scan(&t.search, t.node, walks)
			}
			t.record(g, nodes+k, d.bagged)
			t.route(g, fold, k, nodes+k)
		}
	}
	t.setSteps(packed)
	lanes.Update(&gain, g.residuals[d.fold], t.steps, t.labels, d.bag)
	for f := range t.folds {
		if err := ctx.Err(); err != nil {
			return gain, err
		}
		if f != d.fold {
			t.apply(&gain, g, f)
		}
	}
	return gain, nil
}

// pack puts a fold's residuals in fixed point, as finely as their sums allow.
func (t *grower) pack(residuals []lanes.Floats, bag []int32) []lanes.Packed {
	// The floor keeps the scale of an empty or perfectly fitted lane finite.
	const leastMagnitude = 1e-6
	var scale lanes.Floats
	for l, magnitude := range lanes.Magnitude(residuals) {
		t.unit[l] = (magnitude + leastMagnitude) / lanes.MaxMagnitude
		scale[l] = 1 / t.unit[l]
	}
	lanes.Pack(t.packed, residuals, &scale, bag)
	t.node[len(residuals)] = lanes.Packed{}
	return t.packed[:len(residuals)]
}

// record keeps the splits that the search found, and credits each with the variance that it explains.
func (t *grower) record(g *group, index, bagged int) {
	// A step of rate times the mean removes this share of the squared error that the mean would.
	weight := t.rate * (2 - t.rate) / float32(bagged)
	for l, target := range g.targets {
		split, gain := t.search.Best(l)
		t.splits[index][l] = split
		if split.Walk >= 0 {
			target.importance[split.Walk/2] += float32(gain * t.unit[l] * t.unit[l] * weight)
		}
	}
}

// route sends a fold's samples in a node through each lane's split.
func (t *grower) route(g *group, fold *lanes.Walks, node, index int) {
	fold.Move(t.labels, t.splits[index][:len(g.targets)], uint8(node), uint8(index))
}

// setSteps makes each leaf predict its mean residual, times the rate.
func (t *grower) setSteps(packed []lanes.Packed) {
	for leaf := range t.steps {
		for l, total := range lanes.Keep(t.node, packed, t.labels, leaf) {
			sum, count := lanes.Unpack(total)
			if count == 0 {
				count = 1
			}
			t.steps[leaf][l] = sum / count * t.unit[l] * t.rate
		}
	}
}

// apply takes the trees' predictions off the residuals of a fold that they were not fitted to.
func (t *grower) apply(gain *lanes.Floats, g *group, f int) {
	clear(t.labels)
	for nodes := 1; nodes < len(t.splits); nodes *= 2 {
		for k := range nodes {
			t.route(g, t.folds[f], k, nodes+k)
		}
	}
	lanes.Update(gain, g.residuals[f], t.steps, t.labels, t.allHeldOut)
}

package plan

import (
	"cmp"
	"iter"
	"math"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
)

const (
	// shardSeconds is the work that a shard aims for: enough to dwarf the engine's
	// few milliseconds, and little enough to keep all cores busy to the end.
	shardSeconds = 0.15
	// Shards hold a multiple of targetsPerGroup, which fills the lanes of every kernel.
	targetsPerGroup = 64
)

type shape struct {
	samples, regulators, targets int
	// keeps, if set, is the share of its pairs that each member of a replicate keeps.
	keeps float64
}

func shapeOf(job *gatewayv1.StoredJob) shape {
	expression := job.GetDataset().GetExpression()
	genes := int(expression.GetRows())
	return shape{
		samples:    cmp.Or(len(job.GetRecipe().GetSamples()), int(expression.GetColumns())),
		regulators: cmp.Or(len(job.GetRegulators().GetRows()), genes),
		targets:    cmp.Or(len(job.GetTargets().GetRows()), genes),
	}
}

func (s shape) pairs() float64 { return float64(s.regulators) * float64(s.targets) }

// split cuts the targets into at most maxShards ranges, given the seconds that one target takes.
func (s shape) split(seconds float64, maxShards int) iter.Seq2[int, int] {
	groups := (s.targets + targetsPerGroup - 1) / targetsPerGroup
	shards := int(max(1, min(float64(min(groups, maxShards)), math.Round(seconds*float64(s.targets)/shardSeconds))))
	return func(yield func(lo, hi int) bool) {
		for i := range shards {
			if !yield(i*groups/shards*targetsPerGroup, min((i+1)*groups/shards*targetsPerGroup, s.targets)) {
				return
			}
		}
	}
}

// taper cuts the last of many ranges into single groups, so that no core waits long for another at the end.
func (s shape) taper(ranges iter.Seq2[int, int]) iter.Seq2[int, int] {
	const tail = 16
	return func(yield func(lo, hi int) bool) {
		for lo, end := range ranges {
			size := end - lo
			if lo >= s.targets-s.targets/tail {
				size = targetsPerGroup
			}
			for ; lo < end; lo += size {
				if !yield(lo, min(lo+size, end)) {
					return
				}
			}
		}
	}
}

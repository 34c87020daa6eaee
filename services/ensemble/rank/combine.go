// Package rank combines score matrices by their ranks, and sorts one into a network.
//
// A score matrix has a row for each target and a column for each regulator. A
// score's magnitude is the evidence, and its sign is the edge's.
package rank

import (
	"context"
	"math"

	"github.com/grnforge/grnforge/internal/best"
	"github.com/grnforge/grnforge/internal/matrix"
)

// Member is one method's scores, with its positive weight.
type Member struct {
	Scores matrix.Matrix
	Weight float64
}

// Rule gives the worth of a rank, from 1 to pairs. It is positive and falls with the rank.
type Rule func(rank, pairs float64) float64

// LogRank is ln((pairs + 1) / rank): one member's very best edges outweigh the others' doubts.
func LogRank(rank, pairs float64) float64 { return math.Log((pairs + 1) / rank) }

// Borda is 1 - rank / (pairs + 1), which orders edges by their mean rank.
func Borda(rank, pairs float64) float64 { return 1 - rank/(pairs+1) }

// Combine returns the weighted mean worth of each pair that any member ranks,
// and whether a member had more than limit pairs with evidence.
//
// Each member ranks its best limit pairs, ties at their mean rank, and all its
// other pairs tie last. Members vote on a sign with the worth that they add.
// self[i] is the column that is the same gene as row i, or -1.
func Combine(ctx context.Context, members []Member, self []int, rule Rule, limit int) (matrix.Matrix, bool, error) {
	cols := members[0].Scores.Cols
	pairs := float64(len(self)) * float64(cols)
	for _, col := range self {
		if col >= 0 {
			pairs--
		}
	}
	var (
		sums         = newTally(len(self))
		sorter       best.Sorter
		gains        []float64
		base, weight float64
		cut          bool
	)
	for _, member := range members {
		if err := ctx.Err(); err != nil {
			return matrix.Matrix{}, false, err
		}
		ranked := best.Largest(member.Scores, self, limit)
		order := sorter.Sort(ranked.Values)
		last := rule((float64(len(order))+1+pairs)/2, pairs)
		gains = append(gains[:0], make([]float64, len(order))...)
		for lo, hi := 0, 0; lo < len(order); lo = hi {
			for hi < len(order) && order[hi].Magnitude() == order[lo].Magnitude() {
				hi++
			}
			gain := member.Weight * (rule(float64(lo+1+hi)/2, pairs) - last)
			for _, item := range order[lo:hi] {
				gains[item.Position()] = gain
			}
		}
		sums.add(ranked, gains)
		base, weight, cut = base+member.Weight*last, weight+member.Weight, cut || ranked.Cut
	}
	return sums.drain(cols, base, weight), cut, nil
}

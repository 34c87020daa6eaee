package fit

import (
	"math"

	"github.com/grnforge/grnforge/services/rnn/system"
)

// tally pools the models that several runs chose for the same targets.
type tally struct {
	// votes has a row of regulators for each target.
	votes [][]vote
	runs  float64
}

type vote struct{ size, signed, runs float64 }

func newTally(targets, regulators int) *tally {
	t := &tally{votes: make([][]vote, targets)}
	for i := range t.votes {
		t.votes[i] = make([]vote, regulators)
	}
	return t
}

// add counts a run's edges. The magnitudes of worth, which has an entry for each parameter, are their importances.
func (t *tally) add(p *posed, m system.Model, worth []float64) {
	t.runs++
	for gene, votes := range t.votes {
		for j, weight := range p.Row(m.Parameters, gene)[system.Weights:] {
			if weight != 0 {
				v, size := &votes[p.regulators[j]], math.Abs(p.Row(worth, gene)[system.Weights+j])
				v.size, v.signed, v.runs = v.size+size, v.signed+math.Copysign(size, weight), v.runs+1
			}
		}
	}
}

// means returns each edge's mean importance with the sign that prevails, and its share of the runs.
func (t *tally) means() (scores, shares [][]float32) {
	for _, votes := range t.votes {
		score, share := make([]float32, len(votes)), make([]float32, len(votes))
		for j, v := range votes {
			score[j], share[j] = float32(math.Copysign(v.size, v.signed)/t.runs), float32(v.runs/t.runs)
		}
		scores, shares = append(scores, score), append(shares, share)
	}
	return scores, shares
}

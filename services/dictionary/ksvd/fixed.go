package ksvd

import "context"

const (
	// An atom goes if fewer genes use it than minUsers, or it is more alike to another than maxOverlap.
	minUsers   = 4
	maxOverlap = 0.99
	// The error of a dictionary with no atom to spare rests for long spells before it falls again.
	settleWindow = 40
)

// fixedSize is the course of the paper, which keeps the number of atoms.
type fixedSize struct {
	*learner
	// lowest holds the lowest error up to each iteration: greedy coding and new atoms can raise it.
	lowest []float64
}

func (l *fixedSize) settled(after Iteration) bool {
	last := len(l.lowest)
	l.lowest = append(l.lowest, after.Error)
	l.lowest[last] = min(after.Error, l.lowest[max(0, last-1)])
	return l.Tolerance > 0 && last >= settleWindow && l.lowest[last] >= (1-l.Tolerance)*l.lowest[last-settleWindow]
}

// renew replaces the atoms that are hardly used, or repeat another, by the worst-fitted genes.
func (l *fixedSize) renew(ctx context.Context, _ Iteration) error {
	if err := l.coder.Use(ctx, l.atoms); err != nil {
		return err
	}
	var worst []int
	replaced := make([]bool, l.atoms.Rows)
	// These are marked first, so that an atom in use never gives way to its idle twin.
	for j, users := range l.users {
		replaced[j] = len(users) < minUsers
	}
	for j := range replaced {
		if !replaced[j] && !l.repeats(j, replaced) {
			continue
		}
		if worst == nil {
			worst = l.worstFitted()
		}
		setUnit(l.atoms.Row(j), l.genes.Row(worst[0]))
		worst, replaced[j] = worst[1:], true
	}
	l.forget(replaced)
	return nil
}

func (l *fixedSize) repeats(atom int, gone []bool) bool {
	for other, overlap := range l.coder.Overlaps(atom) {
		if overlap*overlap > maxOverlap*maxOverlap && other != atom && !gone[other] {
			return true
		}
	}
	return false
}

package ksvd

import (
	"context"
	"math"
)

const (
	// round is the number of iterations that new atoms get to prove themselves.
	round = 5
	// maxClosing is the most iterations that prune without adding, and polish is how many follow them.
	maxClosing, polish = 8, 2
)

// firstAtoms is generous: spare atoms are quickly pruned, but too few merge regulators for good.
func firstAtoms(genes int) int { return max(96, genes/8) }

// chosenSize is the course that finds the number of atoms. Each round unmixes the atoms, prunes those that are not
// worth their price and tries new ones. When rounds no longer shorten the description, it adds no more.
type chosenSize struct {
	*learner
	// lowest is the shortest description at the end of a round.
	lowest float64
	// closing counts the iterations that only pruned, and stalled says that the tolerance began them.
	closing int
	stalled bool
	// end is the last iteration, or 0 while that is unknown.
	end int
}

func (l *chosenSize) settled(after Iteration) bool { return l.stalled && after.Number == l.end }

func (l *chosenSize) renew(ctx context.Context, after Iteration) error {
	if l.end > 0 || l.closing == 0 && (after.Number <= l.warmUntil || after.Number%round != 0) {
		return nil
	}
	if l.closing == 0 {
		// A relative fall in every gene's error shortens the description by this many nats.
		cost, slight := l.cost(), l.Tolerance*float64(l.Samples)*float64(len(l.varying))/2
		// In data that are mostly noise, it is measured against what is explained instead.
		slight *= min(1, (1-after.Error)/after.Error)
		l.stalled, l.lowest = l.Tolerance > 0 && l.lowest-cost < slight, min(l.lowest, cost)
	}
	growing := l.closing == 0 && !l.stalled && after.Number+2*round < l.Iterations
	if l.closing == 0 && !growing {
		if err := l.tryIndependent(ctx); err != nil {
			return err
		}
	}
	if err := l.unmix(ctx); err != nil {
		return err
	}
	worst := l.worstFitted()
	if err := l.prune(ctx); err != nil {
		return err
	}
	if growing && after.Number == warmUp+round && l.startedTooSmall(after) {
		l.startAgain(after)
		return nil
	}
	if growing {
		l.grow(worst)
		return nil
	}
	const few = 0.003
	if l.closing++; l.closing == maxClosing || float64(after.Atoms-l.atoms.Rows) <= few*float64(after.Atoms) {
		l.end = after.Number + polish
	}
	return nil
}

// startedTooSmall reports whether the first pruning found few atoms to spare, when there is room and time for many more.
func (l *chosenSize) startedTooSmall(after Iteration) bool {
	return 4*l.atoms.Rows > 3*after.Atoms && 2*l.Atoms >= 3*after.Atoms && l.Iterations > 3*after.Number
}

// startAgain fills the dictionary up with the worst-fitted genes, and warms it up anew.
func (l *chosenSize) startAgain(after Iteration) {
	for _, g := range l.worstFitted()[:l.Atoms-l.atoms.Rows] {
		l.atoms.Rows++
		setUnit(l.atoms.Row(l.atoms.Rows-1), l.genes.Row(g))
	}
	l.warmUntil, l.lowest = after.Number+warmUp, math.Inf(1)
}

// grow adds a tenth more atoms: the residuals of some of the worst-fitted quarter of the genes.
func (l *chosenSize) grow(worst []int) {
	count := min(l.Atoms-l.atoms.Rows, max(4, l.atoms.Rows/10))
	for _, i := range l.rng.Perm(max(count, len(worst)/4))[:count] {
		l.atoms.Rows++
		atom := l.atoms.Row(l.atoms.Rows - 1)
		setUnit(atom, l.genes.Row(worst[i])) // which stays if the gene has no residual
		setUnit(atom, l.residuals.Row(worst[i]))
	}
}

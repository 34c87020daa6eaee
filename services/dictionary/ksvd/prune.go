package ksvd

import (
	"cmp"
	"context"
	"slices"

	"github.com/grnforge/grnforge/services/dictionary/omp"
)

// luck is what a gene gains, in nats, from an atom that it picked only because it happened to fit.
const luck = 2

// appraisal is what the genes would lose without an atom.
type appraisal struct {
	// total and largest are over the genes, in nats.
	total, largest float64
	users          int
	// heirs holds, for each other atom, the number of genes that would turn to it.
	heirs []int32
}

// worth leaves out the gene that gains most, as any gene is fitted perfectly by an atom of its own.
func (a appraisal) worth() float64 { return a.total - a.largest }

// appraise codes each gene again without each of its atoms. A gene keeps any better code that this turns up.
func (l *learner) appraise(ctx context.Context) ([]appraisal, error) {
	if err := l.coder.Use(ctx, l.atoms); err != nil {
		return nil, err
	}
	appraisals := make([]appraisal, l.atoms.Rows)
	for j := range appraisals {
		appraisals[j].heirs = make([]int32, len(appraisals))
	}
	var usual, other omp.Code
	return appraisals, l.coder.Each(ctx, l.genes, func(g int, products []float32) {
		code := &l.codes[g]
		usual.Set(code)
		if l.Budget != ByResidual {
			l.coder.Adaptive(&usual, products, l.criterion, omp.NoAtom)
		}
		for _, j := range usual.Atoms {
			l.coder.Adaptive(&other, products, l.criterion, int(j))
			a, loss := &appraisals[j], l.criterion.Nats(l.criterion.Cost(&other)/l.criterion.Cost(&usual))
			// Three atoms can span the noise of three genes, so it takes minUsers genes to pay for an atom.
			loss = min(loss, l.atomPrice()/(minUsers-2))
			a.total, a.largest, a.users = a.total+max(0, loss), max(a.largest, loss), a.users+1
			for _, heir := range other.Atoms {
				if !slices.Contains(usual.Atoms, heir) {
					a.heirs[heir]++
				}
			}
			if l.criterion.Cost(&other) < l.criterion.Cost(code) {
				code.Set(&other)
			}
		}
	})
}

// prune removes the atoms that are not worth their price, least worthy first.
func (l *learner) prune(ctx context.Context) error {
	appraisals, err := l.appraise(ctx)
	if err != nil {
		return err
	}
	order := l.rng.Perm(len(appraisals))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(appraisals[a].worth(), appraisals[b].worth()) })
	gone, needed := make([]bool, len(order)), make([]bool, len(order))
	for _, j := range order[:len(order)-1] {
		a := appraisals[j]
		if needed[j] || a.users >= minUsers && a.worth() > l.atomPrice()+luck*float64(a.users) {
			continue
		}
		gone[j] = true
		// Of two atoms that stand in for each other, each seems worthless while the other is there.
		for heir, genes := range a.heirs {
			needed[heir] = needed[heir] || 3*int(genes) > a.users
		}
		if twin := l.twin(j, gone); twin >= 0 {
			needed[twin] = true
		}
	}
	l.forget(gone)
	places, kept := make([]uint32, len(gone)), 0
	for j := range gone {
		if !gone[j] {
			copy(l.atoms.Row(kept), l.atoms.Row(j))
			places[j] = uint32(kept)
			kept++
		}
	}
	l.atoms.Rows = kept
	for _, code := range l.codes {
		for slot, j := range code.Atoms {
			code.Atoms[slot] = places[j]
		}
	}
	return nil
}

// twin returns the remaining atom that is most like one, if they share half of their variance, or else -1.
// Where many atoms stand for one regulator, its genes scatter over them and none is a main heir.
func (l *learner) twin(atom int, gone []bool) int {
	twin, shared := -1, float32(0.5)
	for other, overlap := range l.coder.Overlaps(atom) {
		if overlap*overlap > shared && !gone[other] {
			twin, shared = other, overlap*overlap
		}
	}
	return twin
}

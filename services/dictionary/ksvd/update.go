package ksvd

import (
	"cmp"
	"context"
	"slices"

	"github.com/grnforge/grnforge/internal/kernel/pursuit"
)

// update refits each atom and its coefficients to what the other atoms leave of its genes.
func (l *learner) update(ctx context.Context) error {
	l.users = slices.Grow(l.users[:0], l.Atoms)[:l.atoms.Rows]
	for j := range l.users {
		l.users[j] = l.users[j][:0]
	}
	for g, code := range l.codes {
		if err := ctx.Err(); err != nil {
			return err
		}
		residual := l.residuals.Row(g)
		copy(residual, l.genes.Row(g))
		for slot, j := range code.Atoms {
			pursuit.AddScaled(residual, -code.Coefficients[slot], l.atoms.Row(int(j)))
			l.users[j] = append(l.users[j], use{int32(g), int32(slot)})
		}
	}
	sum := make([]float32, l.atoms.Cols)
	for _, j := range l.rng.Perm(l.atoms.Rows) {
		if err := ctx.Err(); err != nil {
			return err
		}
		l.updateAtom(l.atoms.Row(j), l.users[j], sum)
	}
	for g := range l.codes {
		l.codes[g].Residual = l.lost[g] + pursuit.Dot(l.residuals.Row(g), l.residuals.Row(g))
	}
	return nil
}

// updateAtom takes one step of the power method towards the best rank-one fit.
func (l *learner) updateAtom(atom []float32, users []use, sum []float32) {
	clear(sum)
	for _, u := range users {
		residual, x := l.residuals.Row(int(u.gene)), l.codes[u.gene].Coefficients[u.slot]
		pursuit.AddScaled(residual, x, atom)
		pursuit.AddScaled(sum, x, residual)
	}
	setUnit(atom, sum)
	for _, u := range users {
		residual := l.residuals.Row(int(u.gene))
		x := pursuit.Dot(residual, atom)
		pursuit.AddScaled(residual, -x, atom)
		l.codes[u.gene].Coefficients[u.slot] = x
	}
}

// forget empties the codes that use one of the atoms.
func (l *learner) forget(atoms []bool) {
	for g := range l.codes {
		if code := &l.codes[g]; slices.ContainsFunc(code.Atoms, func(j uint32) bool { return atoms[j] }) {
			code.Atoms, code.Coefficients = code.Atoms[:0], code.Coefficients[:0]
		}
	}
}

// worstFitted orders the genes by falling residual within the coordinates.
func (l *learner) worstFitted() []int {
	return slices.SortedFunc(slices.Values(l.varying), func(a, b int) int {
		return cmp.Or(cmp.Compare(l.codes[b].Residual-l.lost[b], l.codes[a].Residual-l.lost[a]), a-b)
	})
}

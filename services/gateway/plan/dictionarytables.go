package plan

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	dictionaryv1 "github.com/grnforge/grnforge/gen/grnforge/dictionary/v1"
	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/engine"
)

func atomName(i int) string { return "atom" + strconv.Itoa(i+1) }

func describedAtoms(ctx context.Context, results engine.Results) (atoms []*dictionaryv1.Atom, _ error) {
	for response, err := range engine.Responses[dictionaryv1.DescribeResponse](ctx, results, stageDescribeAtoms) {
		if err != nil || response.GetAtom() == nil {
			return atoms, err
		}
		atoms = append(atoms, response.GetAtom())
	}
	return atoms, nil
}

func reportAtoms(ctx context.Context, results engine.Results, data *prepared, s *gatewayv1.Summary) error {
	atoms, err := describedAtoms(ctx, results)
	if err != nil {
		return err
	}
	fits, err := dictionaryFits(ctx, results)
	if err != nil {
		return err
	}
	unmatched, stable := 0, 0
	for _, atom := range atoms {
		if atom.GetMatched() {
			continue
		}
		if unmatched++; atom.GetStability() >= 0.5 {
			stable++
		}
	}
	best := slices.MinFunc(fits, func(a, b *dictionaryFit) int { return cmp.Compare(a.GetCost(), b.GetCost()) })
	last := best.iterations[len(best.iterations)-1]
	s.Figures["dictionary.atoms"], s.Figures["dictionary.unmatched"] = float64(len(atoms)), float64(unmatched)
	s.Figures["dictionary.error"], s.Figures["dictionary.iterations"] = last.GetError(), float64(last.GetNumber())
	note := fmt.Sprintf("The dictionary explains %.1f%% of the variance. Atoms: %d; matching no regulator: %d", 100*(1-last.GetError()), len(atoms), unmatched)
	if len(fits) > 1 && unmatched > 0 {
		note += fmt.Sprintf("; of those, found in most restarts and so suggesting a hidden regulator: %d", stable)
	}
	s.Notes = append(s.Notes, note+".")
	if data.regulators >= data.targets {
		s.Notes = append(s.Notes, "With so many candidate regulators, an atom may match one of its own targets: list the regulators to find hidden ones.")
	}
	if best.GetAtoms() == best.GetMostAtoms() {
		s.Notes = append(s.Notes, "That is the most atoms that are chosen for so many genes: dictionary.atoms sets more.")
	}
	if !best.GetSettled() {
		s.Notes = append(s.Notes, fmt.Sprintf("The dictionary's error had not settled by iteration %d: see dictionary.iterations.", last.GetNumber()))
	}
	return nil
}

func (p *Plan) atomTables(ctx context.Context, results engine.Results, data *prepared, send func(*typev1.Table) error) error {
	atoms, err := describedAtoms(ctx, results)
	if err != nil {
		return err
	}
	if err := send(atomTable(atoms, p.namesOf(data.selection.GetRegulators()))); err != nil {
		return err
	}
	if err := send(atomGeneTable(atoms, p.namesOf(data.selection.GetTargets()))); err != nil {
		return err
	}
	samples := p.sampleNames()
	for response, err := range engine.Responses[dictionaryv1.DescribeResponse](ctx, results, stageDescribeAtoms) {
		if err != nil {
			return err
		}
		if values := response.GetActivities().GetValues(); len(values) > 0 {
			rows := len(values) / len(atoms)
			if err := send(atomActivityTable(samples[:rows], len(atoms), values)); err != nil {
				return err
			}
			samples = samples[rows:]
		}
	}
	return nil
}

func atomTable(atoms []*dictionaryv1.Atom, regulators []string) *typev1.Table {
	var names, statuses, closest []string
	var genes, shares, correlations, stabilities []float32
	for i, atom := range atoms {
		status, stability := "unmatched", float32(math.NaN())
		if atom.GetMatched() {
			status = "matched"
		}
		if atom.Stability != nil {
			stability = atom.GetStability()
		}
		names, statuses, closest = append(names, atomName(i)), append(statuses, status), append(closest, regulators[atom.GetRegulator()])
		genes, shares = append(genes, float32(len(atom.GetTargets()))), append(shares, atom.GetShare())
		correlations, stabilities = append(correlations, atom.GetCorrelation()), append(stabilities, stability)
	}
	return &typev1.Table{Name: "atoms", Columns: []*typev1.Column{
		texts("atom", names), texts("status", statuses), texts("regulator", closest), numbers("correlation", correlations),
		numbers("genes", genes), numbers("share", shares), numbers("stability", stabilities),
	}}
}

func atomGeneTable(atoms []*dictionaryv1.Atom, targets []string) *typev1.Table {
	var names, genes []string
	var coefficients []float32
	for i, atom := range atoms {
		names = append(names, slices.Repeat([]string{atomName(i)}, len(atom.GetTargets()))...)
		coefficients = append(coefficients, atom.GetCoefficients()...)
		for _, row := range atom.GetTargets() {
			genes = append(genes, targets[row])
		}
	}
	return &typev1.Table{Name: "atom-genes", Columns: []*typev1.Column{texts("atom", names), texts("gene", genes), numbers("coefficient", coefficients)}}
}

func atomActivityTable(samples []string, atoms int, values []float32) *typev1.Table {
	table := &typev1.Table{Name: "atom-activities", Columns: []*typev1.Column{texts("sample", samples)}}
	column := make([]float32, len(samples))
	for j := range atoms {
		for i := range column {
			column[i] = values[i*atoms+j]
		}
		table.Columns = append(table.Columns, numbers(atomName(j), column))
	}
	return table
}

func dictionaryErrorTable(ctx context.Context, results engine.Results, _ *prepared, send func(*typev1.Table) error) error {
	fits, err := dictionaryFits(ctx, results)
	if err != nil {
		return err
	}
	var restarts, iterations, atoms []int32
	var errs []float32
	for restart, fit := range fits {
		for _, i := range fit.iterations {
			restarts, iterations = append(restarts, int32(restart+1)), append(iterations, i.GetNumber())
			atoms, errs = append(atoms, i.GetAtoms()), append(errs, float32(i.GetError()))
		}
	}
	return send(&typev1.Table{Name: "dictionary-errors", Columns: []*typev1.Column{
		numbers("restart", restarts), numbers("iteration", iterations), numbers("atoms", atoms), numbers("error", errs),
	}})
}

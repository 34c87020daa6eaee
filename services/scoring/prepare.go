package scoring

import (
	"slices"

	scoringv1 "github.com/grnforge/grnforge/gen/grnforge/scoring/v1"
	"github.com/grnforge/grnforge/internal/matrix"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/internal/rpc"
)

// Prepare leaves out constant genes and sends the regulators and the targets as matrices of their own.
func (s Server) Prepare(request *scoringv1.PrepareRequest, stream scoringv1.ScoringService_PrepareServer) error {
	expression, err := s.Parts.Matrix("expression", request.GetExpression())
	if err != nil {
		return err
	}
	selection, err := selectGenes(expression, request)
	if err != nil {
		return err
	}
	if err := stream.Send(&scoringv1.PrepareResponse{Content: &scoringv1.PrepareResponse_Selection{Selection: selection}}); err != nil {
		return err
	}
	for block := range parts.Blocks(pick(expression, selection.GetRegulators())) {
		if err := stream.Send(&scoringv1.PrepareResponse{Content: &scoringv1.PrepareResponse_Regulators{Regulators: block}}); err != nil {
			return err
		}
	}
	for block := range parts.Blocks(pick(expression, selection.GetTargets())) {
		if err := stream.Send(&scoringv1.PrepareResponse{Content: &scoringv1.PrepareResponse_Targets{Targets: block}}); err != nil {
			return err
		}
	}
	return nil
}

func selectGenes(expression matrix.Matrix, request *scoringv1.PrepareRequest) (*scoringv1.Selection, error) {
	isRegulator, err := rowSet("regulators", request.GetRegulators(), len(expression.Rows))
	if err != nil {
		return nil, err
	}
	isTarget, err := rowSet("targets", request.GetTargets(), len(expression.Rows))
	if err != nil {
		return nil, err
	}
	s := &scoringv1.Selection{}
	for row := range expression.Rows {
		if (isRegulator[row] || isTarget[row]) && expression.IsConstant(row) {
			s.Constant = append(s.Constant, uint32(row))
			continue
		}
		if isRegulator[row] {
			s.Regulators = append(s.Regulators, uint32(row))
		}
		if isTarget[row] {
			s.Targets = append(s.Targets, uint32(row))
		}
	}
	switch {
	case len(s.Regulators) == 0:
		return nil, rpc.UnsuitableData.Errorf("no regulator varies: each has one value in all samples")
	case len(s.Targets) == 0:
		return nil, rpc.UnsuitableData.Errorf("no target varies: each has one value in all samples")
	case len(s.Targets) == 1 && slices.Equal(s.Regulators, s.Targets):
		return nil, rpc.UnsuitableData.Errorf("only one gene varies, and a gene is never its own regulator")
	}
	return s, nil
}

// rowSet marks the listed rows, or all when none is listed.
func rowSet(name string, listed []uint32, rows int) ([]bool, error) {
	set := slices.Repeat([]bool{len(listed) == 0}, rows)
	for _, row := range listed {
		if int(row) >= rows {
			return nil, rpc.InvalidRequest.Errorf("%s names row %d, but there are %d genes", name, row, rows)
		}
		set[row] = true
	}
	return set, nil
}

func pick(m matrix.Matrix, genes []uint32) matrix.Matrix {
	rows := make([]int, len(genes))
	for i, gene := range genes {
		rows[i] = int(gene)
	}
	return m.Select(rows)
}

// Package ensemble serves the ensemble service, which turns scores into one ranked network.
package ensemble

import (
	"cmp"
	"fmt"

	ensemblev1 "github.com/grnforge/grnforge/gen/grnforge/ensemble/v1"
	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/best"
	"github.com/grnforge/grnforge/internal/matrix"
	"github.com/grnforge/grnforge/internal/network"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/internal/rpc"
	"github.com/grnforge/grnforge/services/ensemble/rank"
)

// Server implements EnsembleService.
type Server struct {
	ensemblev1.UnimplementedEnsembleServiceServer
	Parts *parts.Cache
}

// Combine ranks the pairs by the members' scores and streams them, best first.
func (s Server) Combine(request *ensemblev1.CombineRequest, stream ensemblev1.EnsembleService_CombineServer) error {
	members, err := s.members(request)
	if err != nil {
		return err
	}
	self := network.SelfRows[int](request.GetRegulators(), request.GetTargets())
	scores, cut := members[0].Scores, false
	if len(members) > 1 || request.GetCombiner() != ensemblev1.Combiner_COMBINER_UNSPECIFIED {
		rule := rank.LogRank
		if request.GetCombiner() == ensemblev1.Combiner_COMBINER_BORDA {
			rule = rank.Borda
		}
		if scores, cut, err = rank.Combine(stream.Context(), members, self, rule, network.MaxEdges); err != nil {
			return err
		}
	}
	kept := best.Largest(scores, self, network.MaxEdges)
	counts := &ensemblev1.Counts{Edges: int64(len(kept.Values)), Cut: cut || kept.Cut}
	annotations := make([]matrix.Matrix, len(request.GetAnnotations()))
	for i, annotation := range request.GetAnnotations() {
		if annotations[i], err = s.pairs("annotation "+annotation.GetColumn().GetName(), annotation.GetValues(), request); err != nil {
			return err
		}
		counts.Columns = append(counts.Columns, annotation.GetColumn())
	}
	if err := stream.Send(&ensemblev1.CombineResponse{Content: &ensemblev1.CombineResponse_Counts{Counts: counts}}); err != nil {
		return err
	}
	for edges := range rank.Edges(kept, request.GetRegulators(), request.GetTargets(), annotations, parts.EdgesPerMessage) {
		if err := stream.Send(&ensemblev1.CombineResponse{Content: &ensemblev1.CombineResponse_Edges{Edges: parts.EdgesMessage(edges)}}); err != nil {
			return err
		}
	}
	return nil
}

func (s Server) members(request *ensemblev1.CombineRequest) ([]rank.Member, error) {
	members := make([]rank.Member, len(request.GetMembers()))
	for i, member := range request.GetMembers() {
		scores, err := s.pairs(fmt.Sprintf("member %d (%s)", i, member.GetName()), member.GetScores(), request)
		if err != nil {
			return nil, err
		}
		members[i] = rank.Member{Scores: scores, Weight: cmp.Or(member.GetWeight(), 1)}
	}
	return members, nil
}

// pairs views a matrix that must have a value for each pair of the request.
func (s Server) pairs(name string, values *typev1.Matrix, request *ensemblev1.CombineRequest) (matrix.Matrix, error) {
	m, err := s.Parts.Matrix(name, values)
	if err == nil && (len(m.Rows) != len(request.GetTargets()) || m.Cols != len(request.GetRegulators())) {
		err = rpc.BadMatrix.Errorf("%s has %d rows and %d columns, for %d targets and %d regulators",
			name, len(m.Rows), m.Cols, len(request.GetTargets()), len(request.GetRegulators()))
	}
	return m, err
}

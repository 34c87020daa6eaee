// Package scoring serves the scoring service: preparation and the base methods.
package scoring

import (
	"math"

	scoringv1 "github.com/grnforge/grnforge/gen/grnforge/scoring/v1"
	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/best"
	"github.com/grnforge/grnforge/internal/matrix"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/services/scoring/clr"
)

// Server implements ScoringService.
type Server struct {
	scoringv1.UnimplementedScoringServiceServer
	Parts *parts.Cache
}

// Survey sends the background of each model that needs one.
func (s Server) Survey(request *scoringv1.SurveyRequest, stream scoringv1.ScoringService_SurveyServer) error {
	work, err := s.newWork(request.GetProblem())
	if err != nil {
		return err
	}
	backgrounds := make([]clr.Moments, len(request.GetModels()))
	if err := work.survey(stream.Context(), request.GetModels(), backgrounds); err != nil {
		return err
	}
	for i, moments := range backgrounds {
		if moments.Count == nil {
			continue
		}
		background := &scoringv1.Background{Model: int32(i), Part: parts.Inline(encodeMoments(moments))}
		if err := stream.Send(&scoringv1.SurveyResponse{Background: background}); err != nil {
			return err
		}
	}
	return nil
}

// Score sends each model's signed scores, a run of targets at a time.
func (s Server) Score(request *scoringv1.ScoreRequest, stream scoringv1.ScoringService_ScoreServer) error {
	ctx, models := stream.Context(), request.GetModels()
	work, err := s.newWork(request.GetProblem())
	if err != nil {
		return err
	}
	backgrounds, err := work.sumBackgrounds(request.GetBackgrounds(), len(models))
	if err != nil {
		return err
	}
	if err := work.survey(ctx, models, backgrounds); err != nil {
		return err
	}
	done := 0
	for run := range work.runs() {
		for i, model := range models {
			scores, err := run.scores(ctx, model, request.GetSeed(), backgrounds[i])
			if err != nil {
				return err
			}
			for block := range parts.Blocks(run.keep(scores, request.GetKeepShare())) {
				if err := stream.Send(&scoringv1.ScoreResponse{Model: int32(i), Scores: block}); err != nil {
					return err
				}
			}
			done += len(run.self)
			progress := &typev1.Progress{Fraction: float64(done) / float64(len(models)*len(work.Self))}
			if err := stream.Send(&scoringv1.ScoreResponse{Progress: progress}); err != nil {
				return err
			}
		}
	}
	return nil
}

// keep returns the best share of a run's scores, or all for a share of 0.
func (r *run) keep(scores []float32, share float64) matrix.Matrix {
	all := matrix.FromDense(len(r.Regulators.Rows), scores)
	if share == 0 {
		return all
	}
	return best.Largest(all, r.self, int(math.Ceil(share*float64(len(scores))))).Matrix(all.Cols)
}

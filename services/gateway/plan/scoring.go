package plan

import (
	"context"
	"math"

	ensemblev1 "github.com/grnforge/grnforge/gen/grnforge/ensemble/v1"
	scoringv1 "github.com/grnforge/grnforge/gen/grnforge/scoring/v1"
	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/engine"
	"github.com/grnforge/grnforge/internal/network"
	"github.com/grnforge/grnforge/internal/parts"
)

const (
	stageSurvey = "survey"
	stageScore  = "score"

	// Every score shard reads all surveys, so there are few of them.
	maxSurveyShards = 32
	// keptPairs bounds what is stored of one model. Each run of targets keeps its
	// share, which is three times what it would add to the network on average.
	keptPairs = 3 * network.MaxEdges
)

// model is a member of the ensemble that the scoring service computes.
type model struct {
	name   string
	weight float64
	spec   *scoringv1.Model
	// seconds is the expected time for one target, on one core.
	seconds  float64
	surveyed bool
}

// addScoring adds the stages of all models. They run in the same shards, to share what they derive.
func (p *Plan) addScoring() {
	if len(p.models) == 0 {
		return
	}
	var surveySeconds, scoreSeconds float64
	var specs []*scoringv1.Model
	for _, m := range p.models {
		specs = append(specs, m.spec)
		scoreSeconds += m.seconds + secondsPerScore*float64(p.shape.regulators)
		if m.surveyed {
			surveySeconds += m.seconds
		}
	}
	survey := func(_ context.Context, _ engine.Results, data *prepared) (calls []engine.Call, _ error) {
		if surveySeconds == 0 {
			return nil, nil
		}
		for lo, hi := range data.split(surveySeconds, maxSurveyShards) {
			request := &scoringv1.SurveyRequest{Problem: data.problem(lo, hi), Models: specs}
			calls = append(calls, engine.Call{Method: scoringv1.ScoringService_Survey_FullMethodName, Request: request})
		}
		return calls, nil
	}
	score := func(ctx context.Context, results engine.Results, data *prepared) (calls []engine.Call, _ error) {
		var backgrounds []*scoringv1.Background
		for response, err := range engine.Responses[scoringv1.SurveyResponse](ctx, results, stageSurvey) {
			if err != nil {
				return nil, err
			}
			backgrounds = append(backgrounds, response.GetBackground())
		}
		for lo, hi := range data.split(scoreSeconds, math.MaxInt) {
			request := &scoringv1.ScoreRequest{
				Problem: data.problem(lo, hi), Models: specs, Backgrounds: backgrounds,
				Seed: p.job.GetJob().GetSeed(), KeepShare: data.keepShare(),
			}
			calls = append(calls, engine.Call{Method: scoringv1.ScoringService_Score_FullMethodName, Request: request})
		}
		return calls, nil
	}
	targets := float64(p.shape.targets)
	p.stages = append(p.stages,
		p.stage(stageSurvey, surveySeconds*targets, survey),
		p.stage(stageScore, scoreSeconds*targets, score, stageSurvey))
	p.sources = append(p.sources, p.scoredMembers)
}

func (s shape) keepShare() float64 {
	if s.pairs() <= keptPairs {
		return 0
	}
	return keptPairs / s.pairs()
}

func (p *Plan) scoredMembers(ctx context.Context, results engine.Results, data *prepared) ([]*ensemblev1.Member, error) {
	blocks := make([][]*typev1.Block, len(p.models))
	for response, err := range engine.Responses[scoringv1.ScoreResponse](ctx, results, stageScore) {
		if err != nil {
			return nil, err
		}
		blocks[response.GetModel()] = append(blocks[response.GetModel()], response.GetScores())
	}
	members := make([]*ensemblev1.Member, len(p.models))
	for i, m := range p.models {
		members[i] = &ensemblev1.Member{Name: m.name, Weight: m.weight, Scores: parts.Join(data.regulators, blocks[i])}
	}
	return members, nil
}

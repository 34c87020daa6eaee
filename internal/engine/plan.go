package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	enginev1 "github.com/grnforge/grnforge/gen/grnforge/engine/v1"
)

// Planner returns a job's stages, each after those that it waits for. It must
// give the same plan in every process, because any of them may take the next step.
type Planner func(ctx context.Context, job *Record) ([]Stage, error)

// Stage is a group of shards that can run side by side.
type Stage struct {
	// Name is unique within the job.
	Name string
	// After names the stages that must be done first.
	After []string
	// Weight is the expected seconds on one core. Their sum picks the job's lane.
	Weight float64
	// Calls lists the shards, given the results of earlier stages. There may be none.
	Calls func(ctx context.Context, results Results) ([]Call, error)
}

// Call is one shard: an RPC, by its full name, and its request.
type Call struct {
	Method  string
	Request proto.Message
}

func (c Call) service() string {
	service, _, _ := strings.Cut(strings.TrimPrefix(c.Method, "/"), "/")
	return service
}

// Results gives access to the responses of a job's finished stages.
type Results struct {
	engine *Engine
	job    *Record
	locate func(ctx context.Context, stage string) (Shards, error)
}

// Shards are those of a stage from First to End-1.
type Shards struct {
	Stage      string
	First, End int32
}

// Within returns results in which a stage is the shards that locate gives for its name. So several plans can share the same stages.
func (r Results) Within(locate func(ctx context.Context, stage string) (Shards, error)) Results {
	r.locate = locate
	return r
}

// Results returns the results of a job.
func (e *Engine) Results(job *Record) Results { return Results{engine: e, job: job} }

func resultPrefix(job *Ref) string { return "result." + job.GetUid() + "." }

func resultKey(id *enginev1.ShardId) string {
	return fmt.Sprintf("%s%d.%d", resultPrefix(id.GetJob()), id.GetStage(), id.GetIndex())
}

// Responses yields the responses of a stage's shards in order, without their
// progress reports. An error is the last thing yielded.
func Responses[M any, P interface {
	*M
	proto.Message
}](ctx context.Context, results Results, stage string) iter.Seq2[P, error] {
	return func(yield func(P, error) bool) {
		within := Shards{Stage: stage, End: math.MaxInt32}
		if results.locate != nil {
			var err error
			if within, err = results.locate(ctx, stage); err != nil {
				yield(nil, err)
				return
			}
		}
		stages := results.job.GetStages()
		index := slices.IndexFunc(stages, func(s *enginev1.Stage) bool { return s.GetName() == within.Stage })
		if index < 0 || !isDone(stages[index]) {
			yield(nil, fmt.Errorf("%s has no finished stage %q", results.job.GetRef().GetKey(), within.Stage))
			return
		}
		for shard := within.First; shard < min(within.End, stages[index].GetShards()); shard++ {
			blob, err := results.engine.result(ctx, &enginev1.ShardId{Job: results.job.GetRef(), Stage: int32(index), Index: shard})
			if err != nil {
				yield(nil, err)
				return
			}
			for next := results.engine.openBlob(ctx, blob); ; {
				response := P(new(M))
				err := next(response)
				if errors.Is(err, io.EOF) {
					break
				}
				if !yield(response, err) || err != nil {
					return
				}
			}
		}
	}
}

func (e *Engine) result(ctx context.Context, id *enginev1.ShardId) (*enginev1.Blob, error) {
	blob := &enginev1.Blob{}
	if _, err := e.read(ctx, resultKey(id), blob); err != nil {
		return nil, fmt.Errorf("reading %s: %w", resultKey(id), err)
	}
	return blob, nil
}

func isDone(stage *enginev1.Stage) bool {
	return stage.Shards != nil && stage.GetOpened() == stage.GetShards() && len(stage.GetInFlight()) == 0
}

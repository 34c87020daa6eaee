package engine

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	enginev1 "github.com/grnforge/grnforge/gen/grnforge/engine/v1"
	"github.com/grnforge/grnforge/internal/rpc"
)

const (
	concurrentSteps = 16
	cachedPlans     = 64
)

// Start queues a job's first step. Starting a job again is harmless.
func (e *Engine) Start(ctx context.Context, key string) error {
	return e.enqueue(ctx, stepSubject, &enginev1.Step{Job: key})
}

// End ends a running job with the given status error, and returns its record.
func (e *Engine) End(ctx context.Context, key string, cause error) (*Record, error) {
	return e.update(ctx, key, func(job *Record) error {
		job.Outcome = status.Convert(cause).Proto()
		return nil
	})
}

// Advance takes the steps of any job until ctx ends. Each job has at most
// window shards in flight, so a new job waits behind no more than that of each other.
func (e *Engine) Advance(ctx context.Context, planner Planner, window int) error {
	plans, err := lru.New[string, *plan](cachedPlans)
	if err != nil {
		return err
	}
	s := &stepper{Engine: e, planner: planner, window: window, plans: plans, seed: maphash.MakeSeed()}
	return e.consume(ctx, stepSubject, semaphore.NewWeighted(concurrentSteps), s.handle)
}

type stepper struct {
	*Engine
	planner Planner
	window  int
	plans   *lru.Cache[string, *plan]
	// One job's steps take turns within a process. The compare-and-swap settles races between processes.
	turns [4 * concurrentSteps]sync.Mutex
	seed  maphash.Seed
}

// plan caches what can be worked out again from a job's record.
type plan struct {
	stages []Stage
	calls  map[int32][]Call
}

func (s *stepper) handle(ctx context.Context, d delivery) error {
	step := &enginev1.Step{}
	if err := proto.Unmarshal(d.data, step); err != nil {
		return err
	}
	turn := &s.turns[maphash.String(s.seed, step.GetJob())%uint64(len(s.turns))]
	turn.Lock()
	defer turn.Unlock()
	return s.failIfHopeless(ctx, step.GetJob(), "planning", d, s.step(ctx, step))
}

func (s *stepper) step(ctx context.Context, step *enginev1.Step) error {
	var opened []*enginev1.ShardId
	var isNews bool
	job, err := s.update(ctx, step.GetJob(), func(job *Record) error {
		isNews = markFinished(job, step.GetFinished())
		if err := s.planReadyStages(ctx, job); err != nil {
			return err
		}
		opened = fillWindow(job, s.window)
		if len(inFlight(job)) == 0 {
			job.Outcome = status.New(codes.OK, "").Proto()
		}
		return nil
	})
	if err != nil {
		return err
	}
	if job.GetOutcome() != nil {
		s.plans.Remove(planKey(job))
		return nil
	}
	if !isNews {
		// An earlier delivery may have died between its compare-and-swap and its queueing.
		opened = inFlight(job)
	}
	for _, id := range opened {
		if err := s.queueShard(ctx, job, id); err != nil {
			return err
		}
	}
	return nil
}

// markFinished takes a shard out of flight, and reports whether it was there.
func markFinished(job *Record, id *enginev1.ShardId) bool {
	if id == nil || int(id.GetStage()) >= len(job.GetStages()) {
		return false
	}
	stage := job.GetStages()[id.GetStage()]
	at := slices.Index(stage.GetInFlight(), id.GetIndex())
	if at >= 0 {
		stage.InFlight = slices.Delete(stage.InFlight, at, at+1)
	}
	return at >= 0
}

// planReadyStages counts the shards of each stage whose inputs are now complete.
func (s *stepper) planReadyStages(ctx context.Context, job *Record) error {
	p, err := s.plan(ctx, job)
	if err != nil {
		return err
	}
	done := map[string]bool{}
	for i, stage := range p.stages {
		if i == len(job.GetStages()) {
			job.Stages = append(job.Stages, &enginev1.Stage{Name: stage.Name, Weight: stage.Weight})
		}
		state := job.GetStages()[i]
		if state.Shards == nil && !slices.ContainsFunc(stage.After, func(name string) bool { return !done[name] }) {
			calls, err := s.calls(ctx, job, int32(i))
			if err != nil {
				return err
			}
			state.Shards = proto.Int32(int32(len(calls)))
		}
		done[stage.Name] = isDone(state)
	}
	return nil
}

// fillWindow opens shards, earlier stages first, and returns them.
func fillWindow(job *Record, window int) []*enginev1.ShardId {
	var opened []*enginev1.ShardId
	room := window - len(inFlight(job))
	for i, stage := range job.GetStages() {
		for ; room > 0 && stage.GetOpened() < stage.GetShards(); room-- {
			opened = append(opened, &enginev1.ShardId{Job: job.GetKey(), Stage: int32(i), Index: stage.GetOpened()})
			stage.InFlight = append(stage.InFlight, stage.GetOpened())
			stage.Opened++
		}
	}
	return opened
}

func inFlight(job *Record) []*enginev1.ShardId {
	var ids []*enginev1.ShardId
	for i, stage := range job.GetStages() {
		for _, index := range stage.GetInFlight() {
			ids = append(ids, &enginev1.ShardId{Job: job.GetKey(), Stage: int32(i), Index: index})
		}
	}
	return ids
}

func (s *stepper) queueShard(ctx context.Context, job *Record, id *enginev1.ShardId) error {
	calls, err := s.calls(ctx, job, id.GetStage())
	if err != nil {
		return err
	}
	if len(calls) != int(job.GetStages()[id.GetStage()].GetShards()) {
		return rpc.UnsuitableData.Errorf("the job was started by a version of grnforge that plans it otherwise: create it again")
	}
	call := calls[id.GetIndex()]
	request, err := s.writeBlob(ctx, job.GetKey(), call.Request)
	if err != nil {
		return err
	}
	service, _, _ := strings.Cut(strings.TrimPrefix(call.Method, "/"), "/")
	// The queue drops a shard that it has lately been given. A rare double only wastes time.
	once := jetstream.WithMsgID(planKey(job) + resultKey(id))
	return s.enqueue(ctx, shardSubjectPrefix+service, &enginev1.Shard{Id: id, Method: call.Method, Request: request}, once)
}

// planKey tells a job from an earlier, deleted one of the same name.
func planKey(job *Record) string { return job.GetKey() + job.GetCreateTime().AsTime().String() }

func (s *stepper) plan(ctx context.Context, job *Record) (*plan, error) {
	if p, ok := s.plans.Get(planKey(job)); ok {
		return p, nil
	}
	stages, err := s.planner(ctx, job)
	if err != nil {
		return nil, err
	}
	p := &plan{stages: stages, calls: map[int32][]Call{}}
	s.plans.Add(planKey(job), p)
	return p, nil
}

func (s *stepper) calls(ctx context.Context, job *Record, stage int32) ([]Call, error) {
	p, err := s.plan(ctx, job)
	if err != nil {
		return nil, err
	}
	if calls, ok := p.calls[stage]; ok {
		return calls, nil
	}
	calls, err := p.stages[stage].Calls(ctx, s.Results(job))
	if err == nil {
		p.calls[stage] = calls
	}
	return calls, err
}

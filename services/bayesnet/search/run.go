package search

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"
)

// Method is a way to search.
type Method int

// The searches.
const (
	// Orderings anneals over orderings of the genes, and then climbs.
	Orderings Method = iota
	// Saga anneals over arcs, and then climbs from perturbations of the best graph.
	Saga
	// Greedy takes the best move until none is left.
	Greedy
	// GreedyRestarts climbs from random graphs.
	GreedyRestarts
	// Anneal cools once.
	Anneal
	// Reanneal heats up again whenever it freezes.
	Reanneal
)

// Settings steer a search. Their zero value is the default search, with no limits.
type Settings struct {
	Method Method
	// Temperature is the first one. 0 chooses it from the strength of the arcs.
	Temperature float64
	// Cooling is the factor between stages. 0 draws each uniformly from (0, 1).
	Cooling float64
	// FixedPace keeps the paper's lengths of stages and climbs, which otherwise grow with the problem.
	FixedPace bool
	// Brief ends Orderings after one round of annealing.
	Brief bool
	// The budgets. 0 is no limit, but a search that never converges then gets a number of proposals.
	Proposals int64
	Restarts  int
	Time      time.Duration
	// Observe, if set, is called when there is a new point of the history, and ten times a second besides.
	Observe func(Status)
}

// Status is how far a search has come.
type Status struct {
	// Proposals is the number of moves scored, and Score is the best by then.
	Proposals int64
	Score     float64
	// Fraction is an estimate of the share of the search that is done.
	Fraction float64
	// Milestone marks the points of the history, which do not depend on the clock.
	Milestone bool
}

// Stop is why a search ended.
type Stop int

// The causes of stopping.
const (
	running Stop = iota
	Converged
	OutOfProposals
	OutOfRestarts
	OutOfTime
	cancelled
)

// Result is the best graph of a search.
type Result struct {
	// Parents lists each gene's rising parents.
	Parents   [][]int
	Stop      Stop
	Proposals int64
	Restarts  int
	// Temperature is the first one, or 0 if there was no annealing.
	Temperature float64
}

// negligible is a gain that may be rounding alone.
const negligible = 1e-6

// Run searches from the required and known arcs. It fails only when ctx ends.
func Run(ctx context.Context, space *Space, score Score, settings Settings, rng *rand.Rand) (Result, error) {
	r := &run{ctx: ctx, Settings: settings, objective: newObjective(space, score), graph: space.start(), rng: rng, targets: space.targets(), began: time.Now()}
	r.local, r.changed = make([]float64, len(r.parents)), make([]bool, len(r.parents))
	for gene, parents := range r.parents {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		r.local[gene] = r.family(gene, parents)
		r.total += r.local[gene]
	}
	r.best, r.bestScore = slices.Clone(r.parents), r.total
	r.observe(true)
	switch r.Method {
	case Orderings:
		r.searchOrderings()
	case Greedy:
		r.climbSteepest()
	default:
		r.searchArcs()
	}
	r.end(Converged)
	if r.proposals > r.lastPoint.Proposals || r.bestScore > r.lastPoint.Score {
		r.observe(true)
	}
	return Result{r.best, r.stop, r.proposals, r.restarts, r.Temperature}, ctx.Err()
}

// run is what all searches share: the current and the best graph, and the budget.
type run struct {
	ctx context.Context
	Settings
	objective
	*graph
	rng     *rand.Rand
	targets []int

	// local holds each gene's term of the current score, total.
	local []float64
	total float64
	best  [][]int
	// stale lists the genes whose parents may differ from those in best, and changed marks them.
	stale     []int
	changed   []bool
	bestScore float64

	proposals         int64
	restarts          int
	stop              Stop
	fraction          float64
	began, lastReport time.Time
	lastPoint         Status
}

// assign gives a gene other parents, and keeps the slice.
func (r *run) assign(gene int, parents []int) {
	if slices.Equal(parents, r.parents[gene]) {
		return
	}
	r.setParents(gene, parents)
	score := r.family(gene, parents)
	r.total += score - r.local[gene]
	r.local[gene] = score
	if !r.changed[gene] {
		r.changed[gene], r.stale = true, append(r.stale, gene)
	}
}

// load makes a graph the current one, unless the search is cancelled meanwhile.
func (r *run) load(parents [][]int) {
	for gene, list := range parents {
		if r.ctx.Err() == nil {
			r.assign(gene, list)
		}
	}
}

// remember keeps the current graph, which must be acyclic, if it is the best so far.
func (r *run) remember() bool {
	if r.total <= r.bestScore+negligible {
		return false
	}
	for _, gene := range r.stale {
		r.best[gene], r.changed[gene] = r.parents[gene], false
	}
	r.stale, r.bestScore = r.stale[:0], r.total
	return true
}

func (r *run) end(cause Stop) {
	if r.stop == running {
		r.stop = cause
	}
}

// spend takes proposals from the budget, and reports whether the search may go on to score them.
func (r *run) spend(proposals int) bool {
	if r.Proposals > 0 && r.proposals+int64(proposals) > r.Proposals {
		r.end(OutOfProposals)
	}
	// Points lie 1% apart or more, which keeps a history of any length to some two thousand.
	if r.bestScore > r.lastPoint.Score && r.proposals > r.lastPoint.Proposals+r.lastPoint.Proposals/100 {
		r.observe(true)
	}
	if r.ctx.Err() != nil {
		r.stop = cancelled
	}
	const betweenClocks = 64
	if r.proposals/betweenClocks != (r.proposals+int64(proposals))/betweenClocks {
		r.readClock()
	}
	if r.stop == running {
		r.proposals += int64(proposals)
	}
	return r.stop == running
}

func (r *run) readClock() {
	now := time.Now()
	if r.Time > 0 && now.Sub(r.began) >= r.Time {
		r.end(OutOfTime)
	}
	if now.Sub(r.lastReport) >= 100*time.Millisecond {
		r.lastReport = now
		r.observe(false)
	}
}

// restart reports whether the budget has room for another restart, and counts it.
func (r *run) restart() bool {
	if r.Restarts > 0 && r.restarts == r.Restarts {
		r.end(OutOfRestarts)
	}
	if r.stop == running {
		r.restarts++
	}
	return r.stop == running
}

// spent returns the largest share that is gone of the budgets of proposals and time.
func (r *run) spent() (share float64) {
	if r.Proposals > 0 {
		share = float64(r.proposals) / float64(r.Proposals)
	}
	if r.Time > 0 {
		share = max(share, float64(time.Since(r.began))/float64(r.Time))
	}
	return share
}

func (r *run) observe(milestone bool) {
	status := Status{r.proposals, r.bestScore, min(1, max(r.fraction, r.spent())), milestone}
	if milestone {
		r.lastPoint = status
	}
	if r.Observe != nil {
		r.Observe(status)
	}
}

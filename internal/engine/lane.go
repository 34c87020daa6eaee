package engine

import (
	"math"
	"strings"

	"golang.org/x/sync/semaphore"
)

// lane is a class of jobs, by their expected seconds on one core. A shard cannot be put aside, and one of a
// large job may take hours. So each lane has its own queues and slots, and the runtime shares the cores among them.
type lane struct {
	suffix  string
	seconds float64
}

var allLanes = [...]lane{{"_small", 2}, {"_medium", 120}, {"", math.Inf(1)}}

func (l lane) queue(service string) string { return strings.ReplaceAll(service, ".", "_") + l.suffix }

// lanes returns those in use. Each costs start-up time, and a lone job has nothing to overtake.
func (e *Engine) lanes() []lane {
	if e.oneJob {
		return allLanes[len(allLanes)-1:]
	}
	return allLanes[:]
}

func (e *Engine) laneOf(job *Record) lane {
	var seconds float64
	for _, stage := range job.GetStages() {
		seconds += stage.GetWeight()
	}
	for _, l := range e.lanes() {
		if seconds <= l.seconds {
			return l
		}
	}
	return allLanes[len(allLanes)-1]
}

// Slots bound the shards that a process runs at once. All its services share them.
type Slots map[lane]*semaphore.Weighted

// NewSlots returns n slots for each lane.
func NewSlots(n int) Slots {
	slots := Slots{}
	for _, l := range allLanes {
		slots[l] = semaphore.NewWeighted(int64(n))
	}
	return slots
}

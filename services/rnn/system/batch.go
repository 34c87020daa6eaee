package system

import (
	"context"
	"math"

	"github.com/grnforge/grnforge/internal/kernel/neuron"
)

// stepsPerCheck is how often a batch looks for the end of its context, and for models to give up.
const stepsPerCheck = 32

// Batch scores many models at once, in single precision, each in a vector lane.
type Batch struct {
	system            *System
	lanes             *neuron.Population
	seen, unseen      []neuron.Observation
	drive, parameters []float32
	// running has the model in each lane that is in use. limits and errors have an entry for each model.
	running        []int
	limits, errors []float64
}

// NewBatch returns a batch for size models.
func (s *System) NewBatch(size int) *Batch {
	b := &Batch{
		system: s, lanes: neuron.New(size, s.Genes, s.Drivers), parameters: make([]float32, len(s.Lower)),
		seen: make([]neuron.Observation, len(s.Seen)), unseen: make([]neuron.Observation, s.Genes), drive: make([]float32, len(s.Drive)),
		running: make([]int, size), limits: make([]float64, size), errors: make([]float64, size),
	}
	for k, seen := range s.Seen {
		b.seen[k] = neuron.Observation{Level: float32(seen.Level), Weight: float32(seen.Weight), Gain: float32(seen.Gain)}
	}
	for k, level := range s.Drive {
		b.drive[k] = float32(level)
	}
	return b
}

// Set gives the batch one of its models, whose series start at their first observations.
// An error above the limit is of no interest, and may be reported as +Inf.
func (b *Batch) Set(model int, parameters []float64, limit float64) {
	for k, value := range parameters {
		b.parameters[k] = float32(value)
	}
	for k := Tau; k < len(parameters); k += b.system.Width() {
		b.parameters[k] = 1 / b.parameters[k]
	}
	b.lanes.Set(model, b.parameters)
	b.running[model], b.limits[model], b.errors[model] = model, limit, math.Inf(1)
}

// Run integrates the models, all of which must have been set since the last run. It fails only when ctx ends.
func (b *Batch) Run(ctx context.Context) error {
	s, step, running := b.system, 0, b.running
	defer b.lanes.Resize(len(running))
	for p := range s.Points {
		point, seen := &s.Points[p], b.seen[p*s.Genes:]
		if point.Steps == 0 {
			b.lanes.Start(seen)
		}
		for left := point.Steps; left > 0; left-- {
			if step%stepsPerCheck == 0 {
				if running = b.giveUp(running); len(running) == 0 || ctx.Err() != nil {
					return ctx.Err()
				}
			}
			at := b.unseen
			if left == 1 {
				at = seen
			}
			b.lanes.Step(float32(point.Length), b.drive[step*s.Drivers:], at)
			step++
		}
	}
	for lane, model := range running {
		b.errors[model] = b.errorSoFar(lane)
	}
	return nil
}

// giveUp frees the lanes of the models that are past their limits, as an error can only grow. It returns those that are left.
func (b *Batch) giveUp(running []int) []int {
	for lane := len(running) - 1; lane >= 0; lane-- {
		if last := len(running) - 1; b.errorSoFar(lane) > b.limits[running[lane]] {
			b.lanes.Move(lane, last)
			running[lane] = running[last]
			running = running[:last]
		}
	}
	b.lanes.Resize(max(1, len(running)))
	return running
}

func (b *Batch) errorSoFar(lane int) float64 { return b.system.mean(float64(b.lanes.Error(lane))) }

// Error returns a model's error.
func (b *Batch) Error(model int) float64 { return b.errors[model] }

package system

import (
	"context"

	"github.com/grnforge/grnforge/internal/kernel/neuron"
)

// stepsPerCheck is how often a batch looks for the end of its context.
const stepsPerCheck = 64

// Batch scores many models at once, in single precision, each in a vector lane.
type Batch struct {
	system            *System
	lanes             *neuron.Population
	seen, unseen      []neuron.Observation
	drive, parameters []float32
}

// NewBatch returns a batch for up to size models.
func (s *System) NewBatch(size int) *Batch {
	b := &Batch{
		system: s, lanes: neuron.New(size, s.Genes, s.Drivers), parameters: make([]float32, len(s.Lower)),
		seen: make([]neuron.Observation, len(s.Seen)), unseen: make([]neuron.Observation, s.Genes), drive: make([]float32, len(s.Drive)),
	}
	for k, seen := range s.Seen {
		b.seen[k] = neuron.Observation{Level: float32(seen.Level), Weight: float32(seen.Weight), Gain: float32(seen.Gain)}
	}
	for k, level := range s.Drive {
		b.drive[k] = float32(level)
	}
	return b
}

// Set puts a model in a lane. Its series start at their first observations.
func (b *Batch) Set(lane int, parameters []float64) {
	for k, value := range parameters {
		b.parameters[k] = float32(value)
	}
	for k := Tau; k < len(parameters); k += b.system.Width() {
		b.parameters[k] = 1 / b.parameters[k]
	}
	b.lanes.Set(lane, b.parameters)
}

// Run integrates the models that were set. It fails only when ctx ends.
func (b *Batch) Run(ctx context.Context) error {
	s, step := b.system, 0
	for p := range s.Points {
		point, seen := &s.Points[p], b.seen[p*s.Genes:]
		if point.Steps == 0 {
			b.lanes.Start(seen)
		}
		for left := point.Steps; left > 0; left-- {
			if step%stepsPerCheck == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			at := b.unseen
			if left == 1 {
				at = seen
			}
			b.lanes.Step(float32(point.Length), b.drive[step*s.Drivers:], at)
			step++
		}
	}
	return nil
}

// Error returns the error of the model in a lane.
func (b *Batch) Error(lane int) float64 { return b.system.mean(float64(b.lanes.Error(lane))) }

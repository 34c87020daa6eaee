package neuron

import (
	"unsafe"

	"github.com/grnforge/grnforge/internal/kernel"
)

func (p *Population) step(length float32, drive []float32, seen []Observation) {
	next, levels, parameters, errors := &p.next[0][0], &p.levels[0][0], &p.parameters[0][0], &p.errors[0][0]
	switch kernel.Active {
	case kernel.AVX512:
		stepAVX512(next, levels, parameters, errors, unsafe.SliceData(drive), &seen[0].Level, length, p.genes, p.drivers, len(p.errors))
	case kernel.AVX2:
		stepAVX2(next, levels, parameters, errors, unsafe.SliceData(drive), &seen[0].Level, length, p.genes, p.drivers, len(p.errors))
	case kernel.Plain:
		p.stepPlain(length, drive, seen)
	}
}

//go:build !amd64

package neuron

func (p *Population) step(length float32, drive []float32, seen []Observation) {
	p.stepPlain(length, drive, seen)
}

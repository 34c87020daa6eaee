// Package kerneltest runs tests and benchmarks at each kernel level.
package kerneltest

import "github.com/grnforge/grnforge/internal/kernel"

type runner[T any] interface {
	Run(name string, f func(T)) bool
}

// EachLevel runs f as a subtest or sub-benchmark at each level that the
// processor has, plain Go first. It must not be used in a parallel test.
func EachLevel[T runner[T]](t T, f func(T)) {
	defer func(before kernel.Level) { kernel.Active = before }(kernel.Active)
	for _, level := range kernel.Available() {
		kernel.Active = level
		t.Run(level.String(), f)
	}
}

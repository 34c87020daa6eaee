// Package kernel picks the instruction set for the vector kernels in the packages below it.
//
// Each kernel has one generator for both vector widths, in the gen module, and
// a plain Go twin. AVX2 and AVX-512 give the same bits; plain Go agrees to a tolerance.
package kernel

import (
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sys/cpu"
)

// Level is an instruction set.
type Level int

// The levels, slowest first.
const (
	Plain Level = iota
	AVX2
	AVX512
)

var names = []string{"go", "avx2", "avx512"}

func (l Level) String() string { return names[l] }

// Active is the level that kernels use. Change it only while none runs.
var Active = best()

// Available lists the levels that this processor runs, slowest first.
func Available() []Level { return []Level{Plain, AVX2, AVX512}[:best()+1] }

// Use makes the level of the given name active.
func Use(name string) error {
	level := Level(slices.Index(names, name))
	if !slices.Contains(Available(), level) {
		return fmt.Errorf("no kernel %q on this processor: choose one of %v", name, Available())
	}
	Active = level
	return nil
}

func best() Level {
	x := cpu.X86
	switch {
	case runtime.GOARCH != "amd64" || !x.HasAVX2 || !x.HasFMA || !x.HasBMI2:
		return Plain
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL:
		return AVX512
	default:
		return AVX2
	}
}

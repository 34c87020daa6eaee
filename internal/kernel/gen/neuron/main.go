// Command neuron generates the Euler step of a population of recurrent networks.
package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/grnforge/grnforge/internal/kernel/gen/vec"
)

// These are as in package neuron.
const (
	rate, decay, firstWeight = 1, 2, 3

	blockBytes, blockShift = 16 * 4, 6
	degree                 = 5
	limit                  = 30
	rounder                = 3 << 22
)

type constants struct {
	toBase2, low, high, rounder operand.Mem
	// series holds the Taylor coefficients of 2^f. The first is 1.
	series [degree + 1]operand.Mem
}

func main() {
	table, size := build.GLOBL("constants", build.RODATA|build.NOPTR), 0
	constant := func(value float64) operand.Mem {
		build.DATA(size, operand.U32(math.Float32bits(float32(value))))
		size += 4
		return table.Offset(size - 4)
	}
	c := constants{toBase2: constant(-math.Log2E), low: constant(-limit), high: constant(limit), rounder: constant(rounder)}
	for k, term := 0, 1.0; k <= degree; k++ {
		c.series[k] = constant(term)
		term *= math.Ln2 / float64(k+1)
	}
	for _, w := range vec.Widths {
		step(w, c)
	}
	build.Generate()
}

// block is one value for each lane, in as many registers as that takes.
type block []reg.VecVirtual

func load(w vec.Width, from operand.Mem) block {
	b := make(block, blockBytes/w.Bytes)
	for k := range b {
		b[k] = w.New()
		build.VMOVUPS(from.Offset(k*w.Bytes), b[k])
	}
	return b
}

func broadcast(w vec.Width, from operand.Op) reg.VecVirtual {
	v := w.New()
	build.VBROADCASTSS(from, v)
	return v
}

// step makes three passes over the population. One would be a chain too long for the processor to overlap with the next gene's.
func step(w vec.Width, c constants) {
	build.TEXT("step"+w.Name, build.NOSPLIT, "func(next, levels, parameters, errors, drive, seen *float32, length float32, genes, drivers, blocks int)")
	build.Pragma("noescape")
	width := argument("genes")
	build.SHLQ(operand.U8(blockShift), width)
	weigh(w, width)
	activate(w, c, width)
	advance(w, width)
	build.VZEROUPPER()
	build.RET()
}

func part(w vec.Width, base reg.Register, k int) operand.Mem {
	return operand.Mem{Base: base, Disp: k * w.Bytes}
}

func (b block) store(w vec.Width, base reg.Register) {
	for k, v := range b {
		build.VMOVUPS(v, part(w, base, k))
	}
}

// eachBlock repeats a body for each block of width bytes, with the offset of the block.
func eachBlock(label string, width reg.Register, body func(offset reg.Register)) {
	offset := build.GP64()
	build.XORQ(offset, offset)
	build.Label(label)
	body(offset)
	build.ADDQ(operand.U8(blockBytes), offset)
	build.CMPQ(offset, width)
	build.JLT(operand.LabelRef(label))
}

// repeat repeats a body as often as a register says, which is at least once.
func repeat(label string, count reg.Register, body func()) {
	build.Label(label)
	body()
	build.DECQ(count)
	build.JNZ(operand.LabelRef(label))
}

// weigh writes each gene's z to next.
func weigh(w vec.Width, width reg.Register) {
	next, levels, parameters := argument("next"), argument("levels"), argument("parameters")
	repeat("weighBlock", argument("blocks"), func() {
		eachBlock("weighGene", width, func(reg.Register) {
			z := load(w, part(w, parameters, 0))
			add := func(input func(k int) reg.VecVirtual) {
				for k := range z {
					build.VFMADD231PS(part(w, parameters, k), input(k), z[k])
				}
				build.ADDQ(operand.U8(blockBytes), parameters)
			}
			build.ADDQ(operand.U32(firstWeight*blockBytes), parameters)
			eachBlock("input", width, func(offset reg.Register) {
				level := load(w, operand.Mem{Base: levels, Index: offset, Scale: 1})
				add(func(k int) reg.VecVirtual { return level[k] })
			})
			drivers := argument("drivers")
			build.TESTQ(drivers, drivers)
			build.JZ(operand.LabelRef("weighed"))
			drive := argument("drive")
			repeat("driver", drivers, func() {
				level := broadcast(w, operand.Mem{Base: drive})
				add(func(int) reg.VecVirtual { return level })
				build.ADDQ(operand.U8(4), drive)
			})
			build.Label("weighed")
			z.store(w, next)
			build.ADDQ(operand.U8(blockBytes), next)
		})
		build.ADDQ(width, levels)
	})
}

// activate replaces each z by 1 / (1 + exp(-z)), two blocks at a time. It may go one block past the end.
func activate(w vec.Width, c constants, width reg.Register) {
	next, end := argument("next"), argument("blocks")
	build.IMULQ(width, end)
	build.ADDQ(next, end)
	build.Label("activate")
	z := append(load(w, operand.Mem{Base: next}), load(w, operand.Mem{Base: next, Disp: blockBytes})...)
	whole, power := make(block, len(z)), make(block, len(z))
	each := func(emit func(z, whole, power reg.VecVirtual)) {
		for k := range z {
			emit(z[k], whole[k], power[k])
		}
	}
	for k := range z {
		whole[k], power[k] = w.New(), w.New()
	}
	toBase2, low, high := broadcast(w, c.toBase2), broadcast(w, c.low), broadcast(w, c.high)
	each(func(z, _, _ reg.VecVirtual) {
		build.VMULPS(toBase2, z, z)
		build.VMAXPS(low, z, z)
		build.VMINPS(high, z, z)
	})
	rounder := broadcast(w, c.rounder)
	each(func(z, whole, power reg.VecVirtual) {
		build.VADDPS(rounder, z, whole)
		build.VSUBPS(rounder, whole, power)
		build.VSUBPS(power, z, z)
		build.VPSLLD(operand.U8(23), whole, whole)
		build.VBROADCASTSS(c.series[degree], power)
	})
	var term reg.VecVirtual
	for k := degree - 1; k >= 0; k-- {
		term = broadcast(w, c.series[k])
		each(func(z, _, power reg.VecVirtual) { build.VFMADD213PS(term, z, power) })
	}
	one := term
	each(func(_, whole, power reg.VecVirtual) {
		build.VPADDD(whole, power, power)
		build.VADDPS(one, power, power)
		build.VDIVPS(power, one, power)
	})
	power.store(w, next)
	build.ADDQ(operand.U32(2*blockBytes), next)
	build.CMPQ(next, end)
	build.JCS(operand.LabelRef("activate"))
}

// advance replaces each g(z) by the gene's next level, and adds up the residuals.
func advance(w vec.Width, width reg.Register) {
	next, levels, parameters, errors := argument("next"), argument("levels"), argument("parameters"), argument("errors")
	length, row := broadcast(w, build.Load(build.Param("length"), build.XMM())), argument("drivers")
	build.ADDQ(operand.U8(firstWeight), row)
	build.SHLQ(operand.U8(blockShift), row)
	build.ADDQ(width, row)
	repeat("advanceBlock", argument("blocks"), func() {
		sum, seen := load(w, operand.Mem{Base: errors}), argument("seen")
		repeat("advanceGene", argument("genes"), func() {
			field := func(k int) reg.VecVirtual { return broadcast(w, operand.Mem{Base: seen, Disp: 4 * k}) }
			observed, weight, gain := field(0), field(1), field(2)
			own, change := load(w, operand.Mem{Base: levels}), load(w, operand.Mem{Base: next})
			for k := range own {
				factor, residual := w.New(), w.New()
				build.VFNMADD231PS(part(w, parameters, k).Offset(decay*blockBytes), own[k], change[k])
				build.VMULPS(part(w, parameters, k).Offset(rate*blockBytes), length, factor)
				build.VFMADD231PS(factor, change[k], own[k])
				build.VSUBPS(own[k], observed, residual)
				build.VFMADD231PS(gain, residual, own[k])
				build.VMULPS(weight, residual, factor)
				build.VFMADD231PS(factor, residual, sum[k])
			}
			own.store(w, next)
			build.ADDQ(operand.U8(3*4), seen)
			build.ADDQ(operand.U8(blockBytes), levels)
			build.ADDQ(operand.U8(blockBytes), next)
			build.ADDQ(row, parameters)
		})
		sum.store(w, errors)
		build.ADDQ(operand.U8(blockBytes), errors)
	})
}

func argument(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

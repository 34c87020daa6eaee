package lanes

import (
	"unsafe"

	"github.com/grnforge/grnforge/internal/kernel"
)

func first[T any](s []T) *T { return unsafe.SliceData(s) }

func magnitude(sum *Floats, residuals []Floats) {
	switch kernel.Active {
	case kernel.AVX512:
		magnitudeAVX512(sum, first(residuals), len(residuals))
	case kernel.AVX2:
		magnitudeAVX2(sum, first(residuals), len(residuals))
	default:
		magnitudePlain(sum, residuals)
	}
}

func pack(dst []Packed, residuals []Floats, scale *Floats, bag []int32) {
	switch kernel.Active {
	case kernel.AVX512:
		packAVX512(first(dst), first(residuals), scale, first(bag), len(dst))
	case kernel.AVX2:
		packAVX2(first(dst), first(residuals), scale, first(bag), len(dst))
	default:
		packPlain(dst, residuals, scale, bag)
	}
}

func keep(total *Packed, dst, src []Packed, labels []Labels, node int) {
	switch kernel.Active {
	case kernel.AVX512:
		keepAVX512(total, first(dst), first(src), first(labels), node, len(src))
	case kernel.AVX2:
		keepAVX2(total, first(dst), first(src), first(labels), node, len(src))
	default:
		keepPlain(total, dst, src, labels, node)
	}
}

func update(gain *Floats, residuals, steps []Floats, labels []Labels, bag []int32) {
	switch kernel.Active {
	case kernel.AVX512:
		updateAVX512(gain, first(residuals), first(steps), first(labels), first(bag), len(steps), len(residuals))
	case kernel.AVX2:
		updateAVX2(gain, first(residuals), first(steps), first(labels), first(bag), len(steps), len(residuals))
	default:
		updatePlain(gain, residuals, steps, labels, bag)
	}
}

func scan(s *Search, packed []Packed, w *Walks, chosen []int32) {
	fields := (*[5][Width]int32)(unsafe.Pointer(s))
	switch kernel.Active {
	case kernel.AVX512:
		scanAVX512(fields, first(packed), first(w.stream), first(w.starts), first(chosen), len(chosen))
	case kernel.AVX2:
		scanAVX2(fields, first(packed), first(w.stream), first(w.starts), first(chosen), len(chosen))
	default:
		scanPlain(s, packed, w, chosen)
	}
}

func gather(sides []Total, packed []Packed, w *Walks, chosen []int32) {
	fields := (*[2][Width]int32)(unsafe.Pointer(first(sides)))
	switch kernel.Active {
	case kernel.AVX512:
		gatherAVX512(fields, first(packed), first(w.stream), first(w.starts), first(chosen), len(chosen))
	case kernel.AVX2:
		gatherAVX2(fields, first(packed), first(w.stream), first(w.starts), first(chosen), len(chosen))
	default:
		gatherPlain(sides, packed, w, chosen)
	}
}

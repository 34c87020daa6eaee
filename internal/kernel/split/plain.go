package split

import (
	"encoding/binary"
	"unsafe"
)

// bestPlain holds four lanes in each 64-bit word. It keeps a sample's words where the assembly keeps half a pair.
func bestPlain(pairs []pair, table []int8, stride int, node []Sample, total Sample, passes int, lanes uint16) (best Choice) {
	const ones, signs = 0x0001000100010001, 0x8080808080808080
	rows := unsafe.Slice((*[4]uint64)(unsafe.Pointer(&pairs[0])), len(node))
	for i, sample := range node {
		values := table[sample.Row()*stride:][:Width]
		low, high := word(values)^signs, word(values[8:])^signs
		rows[i] = [4]uint64{low & (255 * ones), low >> 8 & (255 * ones), high & (255 * ones), high >> 8 & (255 * ones)}
	}
	allWeight, allSum := total.Weight(), total.Sum()
	for cut := range passes * Step {
		for half := range 2 {
			// Adding 255 - t to a byte carries when the byte exceeds t.
			evenBias, oddBias := 255*ones-rows[cut][2*half], 255*ones-rows[cut][2*half+1]
			var evenSums, evenWeights, oddSums, oddWeights uint64
			for i, sample := range node {
				weighted, weight := uint64(uint8(sample)), uint64(uint8(sample>>16))
				even, odd := (rows[i][2*half]+evenBias)>>8&ones, (rows[i][2*half+1]+oddBias)>>8&ones
				evenSums, evenWeights = evenSums+even*weighted, evenWeights+even*weight
				oddSums, oddWeights = oddSums+odd*weighted, oddWeights+odd*weight
			}
			for lane := 8 * half; lane < 8*half+8; lane++ {
				if lanes>>lane&1 != 0 {
					best = max(best, newChoice(float32(uint16(evenWeights)), float32(uint16(evenSums)), allWeight, allSum, cut*Width+lane))
				}
				evenSums, evenWeights, oddSums, oddWeights = oddSums, oddWeights, evenSums>>16, evenWeights>>16
			}
		}
	}
	return best
}

func word(values []int8) uint64 {
	return binary.LittleEndian.Uint64(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 8))
}

package split

import (
	"encoding/binary"
	"unsafe"
)

// histogramFrom is the size of node from which a pass over all levels costs less than a pass over the node for each cut.
const histogramFrom = 20

func bestPlain(pairs []pair, table []int8, stride int, node []Sample, total Sample, passes int, lanes uint16) Choice {
	if len(node) >= histogramFrom {
		return bestByHistogram(table, stride, node, total, passes, lanes)
	}
	return bestByComparing(pairs, table, stride, node, total, passes, lanes)
}

// bestByHistogram adds up each lane's samples by level. A cell holds the low half of a Sample: the weight above the sum.
func bestByHistogram(table []int8, stride int, node []Sample, total Sample, passes int, lanes uint16) (best Choice) {
	const moments, signs = MaxWeight<<16 | MaxSum, 0x80
	var words [256][Width / 2]uint64
	cells := (*[256][Width]uint32)(unsafe.Pointer(&words))
	for _, sample := range node {
		levels, value := (*[Width]int8)(table[sample.Row()*stride:]), uint32(sample)&moments
		for lane := 0; lane < Width; lane += 4 {
			cells[uint8(levels[lane])^signs][lane] += value
			cells[uint8(levels[lane+1])^signs][lane+1] += value
			cells[uint8(levels[lane+2])^signs][lane+2] += value
			cells[uint8(levels[lane+3])^signs][lane+3] += value
		}
	}
	var a, b, c, d, e, f, g, h uint64
	for level := range words {
		w := &words[level]
		a, b, c, d, e, f, g, h = a+w[0], b+w[1], c+w[2], d+w[3], e+w[4], f+w[5], g+w[6], h+w[7]
		w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7] = a, b, c, d, e, f, g, h
	}
	allWeight, allSum := total.Weight(), total.Sum()
	for cut, sample := range node[:passes*Step] {
		for lane, level := range (*[Width]int8)(table[sample.Row()*stride:]) {
			if lanes>>lane&1 != 0 {
				above := total - Sample(cells[uint8(level)^signs][lane])
				best = max(best, newChoice(above.Weight(), above.Sum(), allWeight, allSum, cut*Width+lane))
			}
		}
	}
	return best
}

// bestByComparing holds four lanes in each 64-bit word. It keeps a sample's words where the assembly keeps half a pair.
func bestByComparing(pairs []pair, table []int8, stride int, node []Sample, total Sample, passes int, lanes uint16) (best Choice) {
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

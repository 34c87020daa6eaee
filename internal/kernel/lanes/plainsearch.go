package lanes

import "unsafe"

// words is a row with two lanes in each word, so that one addition serves both.
type words [Width / 2]int64

// carry makes each word of some rows the number low + high·2³² if sign is -1, and undoes that if it is 1.
// Only a negative low lane changes anything.
func carry(rows []Packed, sign int64) []words {
	flat := unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(rows))), len(rows)*len(words{}))
	for i, word := range flat {
		flat[i] = word + word&(1<<31)*(2*sign)
	}
	return unsafe.Slice((*words)(unsafe.Pointer(&flat[0])), len(rows))
}

// prefixes writes the total of the rows before each cut of a walk. Like the assembly, it trusts the rows to be in range.
func prefixes(sides *[MaxCuts]words, first *words, ends, rows []uint16) {
	at := func(row uint16) *words {
		return (*words)(unsafe.Add(unsafe.Pointer(first), uintptr(row)*(4*Width/rowScale)))
	}
	var a, b, c, d, e, f, g, h int64
	visited := 0
	for cut, end := range ends {
		for ; visited < int(end); visited += 2 {
			x, y := at(rows[visited]), at(rows[visited+1])
			a, b, c, d = a+x[0]+y[0], b+x[1]+y[1], c+x[2]+y[2], d+x[3]+y[3]
			e, f, g, h = e+x[4]+y[4], f+x[5]+y[5], g+x[6]+y[6], h+x[7]+y[7]
		}
		side := &sides[cut]
		side[0], side[1], side[2], side[3], side[4], side[5], side[6], side[7] = a, b, c, d, e, f, g, h
	}
}

func scanPlain(s *Search, packed []Packed, w *Walks, chosen []int32) {
	node := carry(packed, -1)
	defer carry(packed, 1)
	var sides [MaxCuts]words
	for _, walk := range chosen {
		ends, rows := w.walk(int(walk))
		prefixes(&sides, &node[0], ends, rows)
		for cut := len(ends) - 1; cut >= 0; cut-- {
			for k, word := range &sides[cut] {
				low, high := halves(word)
				sum, count := Unpack(low)
				if square, sizes := scoreParts(sum, count, s.sum[2*k], s.count[2*k]); square > s.score[2*k]*nearRecord*sizes {
					s.offer(2*k, square, sizes, walk, cut)
				}
				sum, count = Unpack(high)
				if square, sizes := scoreParts(sum, count, s.sum[2*k+1], s.count[2*k+1]); square > s.score[2*k+1]*nearRecord*sizes {
					s.offer(2*k+1, square, sizes, walk, cut)
				}
			}
		}
	}
}

func halves(word int64) (low, high int32) { return int32(word), int32((word + 1<<31) >> 32) }

func gatherPlain(totals []Total, packed []Packed, w *Walks, chosen []int32) {
	node := carry(packed, -1)
	defer carry(packed, 1)
	var sides [MaxCuts]words
	for _, walk := range chosen {
		ends, rows := w.walk(int(walk))
		prefixes(&sides, &node[0], ends, rows)
		for cut := range ends {
			var side Packed
			for k, word := range &sides[cut] {
				side[2*k], side[2*k+1] = halves(word)
			}
			totals[cut].Add(&side)
		}
		totals = totals[len(ends):]
	}
}

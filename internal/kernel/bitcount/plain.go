package bitcount

import "encoding/binary"

// countPlain counts eight columns in the bytes of each word.
func countPlain(counts *[panelColumns]uint32, panel []byte, rows []uint32) {
	const ones = 0x0101010101010101
	for at := 0; at < panelBytes; at += 8 {
		var s0, s1, s2, s3, s4, s5, s6, s7 uint64
		for _, row := range rows {
			x := binary.LittleEndian.Uint64(panel[int(row)*panelBytes+at:])
			s0, s1, s2, s3 = s0+x&ones, s1+x>>1&ones, s2+x>>2&ones, s3+x>>3&ones
			s4, s5, s6, s7 = s4+x>>4&ones, s5+x>>5&ones, s6+x>>6&ones, s7+x>>7&ones
		}
		for bit, s := range [8]uint64{s0, s1, s2, s3, s4, s5, s6, s7} {
			c := (*[8]uint32)(counts[bit*panelBytes+at:])
			c[0], c[1], c[2], c[3] = c[0]+uint32(uint8(s)), c[1]+uint32(uint8(s>>8)), c[2]+uint32(uint8(s>>16)), c[3]+uint32(uint8(s>>24))
			c[4], c[5], c[6], c[7] = c[4]+uint32(uint8(s>>32)), c[5]+uint32(uint8(s>>40)), c[6]+uint32(uint8(s>>48)), c[7]+uint32(s>>56)
		}
	}
}

func drainPlain(sums []float64, totals, counts []uint32, table []float64) {
	sums, totals = sums[:len(counts)], totals[:len(counts)]
	for c, n := range counts {
		sums[c] += table[n]
		totals[c] += n
	}
	clear(counts)
}

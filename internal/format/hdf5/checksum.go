package hdf5

import (
	"encoding/binary"
	"math/bits"
)

// lookup3 is Bob Jenkins's hashlittle with a seed of 0, which guards the newer structures.
func lookup3(data []byte) uint32 {
	start := 0xdeadbeef + uint32(len(data))
	s := [3]uint32{start, start, start}
	for len(data) > 0 {
		var block [12]byte
		data = data[copy(block[:], data):]
		for i := range s {
			s[i] += binary.LittleEndian.Uint32(block[4*i:])
		}
		if len(data) > 0 {
			for i, turn := range [...]int{4, 6, 8, 16, 19, 4} {
				x, y, z := &s[i%3], &s[(i+1)%3], &s[(i+2)%3]
				*x = (*x - *z) ^ bits.RotateLeft32(*z, turn)
				*z += *y
			}
			continue
		}
		for i, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
			x, y := &s[(i+2)%3], s[(i+1)%3]
			*x = (*x ^ y) - bits.RotateLeft32(y, turn)
		}
	}
	return s[2]
}

// fletcher32 sums big-endian 16-bit words in ones' complement.
func fletcher32(data []byte) uint32 {
	const foldEvery = 1 << 20
	var low, high uint64
	fold := func(sum uint64) uint64 {
		for sum > 0xffff {
			sum = sum&0xffff + sum>>16
		}
		return sum
	}
	for i := 0; i < len(data); i += 2 {
		if low += uint64(data[i]) << 8; i+1 < len(data) {
			low += uint64(data[i+1])
		}
		if high += low; i%foldEvery == 0 {
			low, high = fold(low), fold(high)
		}
	}
	return uint32(fold(high)<<16 | fold(low))
}

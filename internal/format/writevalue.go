package format

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// appendValue writes the shortest decimal that reads back as the same float32, exactly as strconv does.
//
// A float64 has 29 bits to spare, so one product puts the value on a scale where the decimals
// that read back as it span 1 to 10 units. The shortest is then the multiple of 10 in that span,
// if there is one, and else the nearest integer. Whatever is too close to call is left to strconv.
func appendValue(text []byte, value float32) []byte {
	const margin, mantissaBits, bias = 1e-6, 23, 127
	raw := math.Float32bits(value)
	if !(value > 1e-14 && value < 1e6) || raw<<(32-mantissaBits) == 0 { // a power of two has a lopsided span
		return strconv.AppendFloat(text, float64(value), 'g', -1, 32)
	}
	step := int(raw>>mantissaBits) - bias - mantissaBits // the gap to the next float32 is 2^step
	places := -(step * 78913 >> 18)                      // 78913 / 2^18 is log10(2)
	scale := math.Pow10(places)
	scaled, reach := float64(value)*scale, math.Float64frombits(uint64(step-1+1023)<<52)*scale
	digits, tens := uint32(scaled+0.5), uint32(scaled*0.1+0.5)*10
	beyond := math.Abs(float64(tens)-scaled) - reach
	if math.Abs(beyond) < margin || math.Abs(float64(digits)-scaled) > 0.5-margin {
		return strconv.AppendFloat(text, float64(value), 'g', -1, 32)
	}
	if beyond < 0 {
		digits = tens
	}
	return appendDecimal(text, digits, places)
}

// appendDecimal writes digits / 10^places, which has 7 to 9 digits and is below a million.
func appendDecimal(text []byte, digits uint32, places int) []byte {
	const zeros = 0x3030303030303030
	var spelled [9]byte
	low := eightDigits(digits % 1e8)
	spelled[0] = '0' + byte(digits/1e8)
	binary.LittleEndian.PutUint64(spelled[1:], low|zeros)
	first := 0
	if digits < 1e8 {
		first = 1 + bits.TrailingZeros64(low)/8
	}
	significant := spelled[first : len(spelled)-bits.LeadingZeros64(low)/8]
	switch point := len(spelled) - first - places; {
	case point < -3:
		if text = append(text, significant[0]); len(significant) > 1 {
			text = append(append(text, '.'), significant[1:]...)
		}
		return append(text, 'e', '-', '0'+byte(1-point)/10, '0'+byte(1-point)%10)
	case point <= 0:
		return append(append(text, "0.000"[:2-point]...), significant...)
	case point < len(significant):
		return append(append(append(text, significant[:point]...), '.'), significant[point:]...)
	default:
		return append(text, spelled[first:first+point]...)
	}
}

// eightDigits returns the decimal digits of n, one to a byte, the first in the lowest. It halves all lanes at once.
func eightDigits(n uint32) uint64 {
	fours := uint64(n/1e4) | uint64(n%1e4)<<32
	high := fours * 10486 >> 20 & 0x7f0000007f // each lane / 100
	twos := high | (fours-100*high)<<16
	high = twos * 103 >> 10 & 0x0f000f000f000f // each lane / 10
	return high | (twos-10*high)<<8
}

package split

import "github.com/grnforge/grnforge/internal/kernel"

func best(pairs []pair, table []int8, stride int, node []Sample, total Sample, passes int, lanes uint16) Choice {
	buffer, samples := &pairs[0].values, (*uint64)(&node[0])
	switch kernel.Active {
	case kernel.AVX512:
		return Choice(bestAVX512(buffer, &table[0], stride, samples, len(pairs), passes, uint32(lanes), total.Weight(), total.Sum()))
	case kernel.AVX2:
		return Choice(bestAVX2(buffer, &table[0], stride, samples, len(pairs), passes, uint32(lanes), total.Weight(), total.Sum()))
	default:
		return bestPlain(pairs, table, stride, node, total, passes, lanes)
	}
}

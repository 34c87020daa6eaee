//go:build !amd64

package split

func best(pairs []pair, table []int8, stride int, node []Sample, total Sample, passes int, lanes uint16) Choice {
	return bestPlain(pairs, table, stride, node, total, passes, lanes)
}

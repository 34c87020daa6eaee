//go:build !amd64

package column

var (
	addMix   = addMixPlain
	dot      = dotPlain
	multiply = multiplyPlain
	hinge    = hingePlain
	logistic = logisticPlain
)

package cli

import (
	"errors"

	"github.com/spf13/cobra"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
)

// priorFlags name the files of what is known of the network beforehand.
type priorFlags struct{ known, groups, required, forbidden string }

// register adds the flags that also suit rankings.
func (f *priorFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.known, "known", "", "`FILE` of known edges to learn from: regulator, target and optionally + or -")
	cmd.Flags().StringVar(&f.groups, "groups", "", "`FILE` of genes and their groups, such as operons, which cross-validation keeps together")
}

func (f *priorFlags) paths() []string { return []string{f.known, f.groups, f.required, f.forbidden} }

func (f *priorFlags) read(cmd *cobra.Command) (*gatewayv1.Prior, error) {
	var failed error
	read := func(path string) *gatewayv1.File {
		file, err := readSmallFile(cmd, path)
		failed = errors.Join(failed, err)
		return file
	}
	prior := &gatewayv1.Prior{Known: read(f.known), Groups: read(f.groups), Required: read(f.required), Forbidden: read(f.forbidden)}
	return prior, failed
}

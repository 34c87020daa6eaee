package cli

import (
	"github.com/spf13/cobra"

	"github.com/grnforge/grnforge/internal/simulate"
)

func newSimulate() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "simulate MODEL -o DIR",
		Short:   "Make expression data from a planted network",
		Long:    "Write expression.tsv, regulators.txt and gold.tsv for a network that is known, to test inference against.",
		Example: "  grnforge simulate hill --genes 1000 --samples 200 -o sim",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newSimulateHill())
	return cmd
}

// simulation completes the command of one model with the flags and the saving that all share.
func simulation(cmd *cobra.Command, seed *uint64, run func() (*simulate.Benchmark, error)) *cobra.Command {
	var dir string
	cmd.Flags().Uint64Var(seed, "seed", 0, "seed `N` of every random draw (default 0)")
	cmd.Flags().StringVarP(&dir, "output", "o", "", "`DIR` for the files")
	must(cmd.MarkFlagRequired("output"))
	must(cmd.MarkFlagDirname("output"))
	cmd.Flags().SortFlags = false
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		b, err := interruptible(cmd.Context(), run)
		if err != nil {
			return err
		}
		if err := b.Save(dir); err != nil {
			return err
		}
		cmd.PrintErrf("Wrote %s in %s, and %s, to %s.\n",
			count(len(b.Table.Genes), "gene"), count(b.Table.Values.Cols, "sample"), count(b.Gold.Len(), "true edge"), dir)
		return nil
	}
	return cmd
}

func newSimulateHill() *cobra.Command {
	var s simulate.HillSettings
	cmd := &cobra.Command{
		Use:   "hill -o DIR",
		Short: "A scale-free signed network with Hill kinetics, in the manner of SynTReN",
		Example: `  grnforge simulate hill --genes 1000 --samples 200 -o sim
  grnforge simulate hill --times 0,1,2,4,8,16 --series 5 --replicates 3 -o sim`,
	}
	flags := cmd.Flags()
	flags.IntVar(&s.Genes, "genes", 100, "number of genes, regulators included")
	flags.IntVar(&s.Regulators, "regulators", 0, "number of regulators (default: a tenth of the genes)")
	flags.IntVar(&s.Samples, "samples", 100, "number of steady states")
	flags.Float64SliceVar(&s.Times, "times", nil, "rising sampling `TIMES`, for time series in place of steady states")
	flags.IntVar(&s.Series, "series", 1, "number of time series")
	flags.IntVar(&s.Replicates, "replicates", 1, "number of measurements at each time")
	flags.Float64Var(&s.Noise, "noise", 0.1, "standard deviation of the measurement error's logarithm")
	cmd.MarkFlagsMutuallyExclusive("samples", "times")
	return simulation(cmd, &s.Seed, func() (*simulate.Benchmark, error) { return simulate.Hill(s) })
}

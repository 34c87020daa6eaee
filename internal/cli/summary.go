package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/grnforge/grnforge/internal/client"
)

func printSummary(cmd *cobra.Command, fetched client.Fetched, destination string, elapsed time.Duration) {
	s := fetched.Summary
	cmd.PrintErrf("Used %s, %s and %s.\n",
		count(int(s.GetSamples()), "sample"), count(int(s.GetRegulators()), "regulator"), count(int(s.GetTargets()), "target"))
	for _, omission := range s.GetOmissions() {
		var examples []string
		for _, example := range omission.GetExamples() {
			examples = append(examples, fmt.Sprintf("%q", example))
		}
		if len(examples) < int(omission.GetCount()) {
			examples = append(examples, "...")
		}
		cmd.PrintErrf("Left out %s: %d (%s).\n", omission.GetCause(), omission.GetCount(), strings.Join(examples, ", "))
	}
	for _, note := range s.GetNotes() {
		cmd.PrintErrln(note)
	}
	edges := count(int(s.GetEdges()), "edge")
	if int64(fetched.Edges) < s.GetEdges() {
		edges = fmt.Sprintf("%d of %s", fetched.Edges, edges)
	}
	cmd.PrintErrf("Wrote %s to %s in %.1f s.\n", edges, destination, elapsed.Seconds())
}

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// Command grnforge infers gene regulatory networks from gene expression data.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/grnforge/grnforge/internal/cli"
)

func main() {
	// Without a control group there is no limit to follow.
	_, _ = memlimit.Set(memlimit.WithRatio(0.8))
	// A closed pipe becomes a write error, so that a run still cleans up after itself.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second interrupt kills at once.
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

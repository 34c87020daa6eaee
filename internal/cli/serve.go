package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/grnforge/grnforge/internal/node"
)

func init() { registerCommand(newServe) }

type serveFlags struct {
	listen, data string
	threads      int
}

func newServe() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gateway and the compute services for gRPC clients",
		Example: `  grnforge serve
  grnforge serve --listen 127.0.0.1:9000 --data ./grnforge-data`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	cmd.Flags().StringVar(&f.listen, "listen", "127.0.0.1:7465", "loopback `HOST:PORT` to serve on; port 0 picks a free one")
	cmd.Flags().StringVar(&f.data, "data", "", "`DIR` for datasets, jobs and results (default: .grnforge in the home directory)")
	registerThreads(cmd, &f.threads)
	must(cmd.MarkFlagDirname("data"))
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command) error {
	threads, err := useThreads(f.threads)
	if err != nil {
		return err
	}
	if f.data == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return fmt.Errorf("%w: name a directory with --data", err)
		}
		f.data = filepath.Join(home, ".grnforge")
	}
	address, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if !address.IP.IsLoopback() {
		return fmt.Errorf("--listen %s is not a loopback address, and the server has no authentication", f.listen)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()

	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	n, ctx, err := node.Start(cmd.Context(), node.Config{Dir: f.data, Threads: threads, Log: log})
	if err != nil {
		return err
	}
	defer n.Close()
	log.Info("serving", "address", listener.Addr().String(), "data", f.data, "threads", threads)
	failed := make(chan error, 1)
	go func() { failed <- n.Server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		if cmd.Context().Err() != nil {
			return nil // asked to stop
		}
		return context.Cause(ctx)
	}
}

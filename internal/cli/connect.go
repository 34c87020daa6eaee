package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	"github.com/grnforge/grnforge/internal/client"
	"github.com/grnforge/grnforge/internal/node"
	"github.com/grnforge/grnforge/internal/rpc"
)

const (
	maxThreads = 4096
	// cleanupTime bounds the tidying up on a server, so that an interrupt takes effect within a second.
	cleanupTime = 700 * time.Millisecond
)

// runFlags say where a job runs.
type runFlags struct {
	threads         int
	workDir, server string
}

func (f *runFlags) register(cmd *cobra.Command) {
	registerThreads(cmd, &f.threads)
	cmd.Flags().StringVar(&f.workDir, "work-dir", "", "`DIR` for the run's working files (default: the temporary directory)")
	cmd.Flags().StringVar(&f.server, "server", "", "run on the grnforge server at `HOST:PORT`, not in this process")
	must(cmd.MarkFlagDirname("work-dir"))
}

func registerThreads(cmd *cobra.Command, threads *int) {
	cmd.Flags().IntVar(threads, "threads", 0, "use `N` cores (default: all that the process may use)")
}

// useThreads confines the process to the cores that were asked for, and returns their number.
func useThreads(asked int) (int, error) {
	if asked < 0 || asked > maxThreads {
		return 0, fmt.Errorf("--threads is %d, want 1 to %d", asked, maxThreads)
	}
	if asked > 0 {
		runtime.GOMAXPROCS(asked)
	}
	return runtime.GOMAXPROCS(0), nil
}

// session is a connection to a gateway, in this process or on a server.
type session struct {
	client.Client
	remote bool
}

// connect runs work against a gateway, and leaves nothing behind in this process or on its disk.
func (f *runFlags) connect(cmd *cobra.Command, work func(context.Context, session) error) error {
	if f.server != "" {
		return f.connectToServer(cmd.Context(), work)
	}
	threads, err := useThreads(f.threads)
	if err != nil {
		return err
	}
	if f.workDir != "" {
		if err := os.MkdirAll(f.workDir, 0o777); err != nil {
			return err
		}
	}
	dir, err := os.MkdirTemp(f.workDir, "grnforge-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelError}))
	local, ctx, err := node.Start(cmd.Context(), node.Config{Dir: dir, Threads: threads, Log: log})
	if err != nil {
		return err
	}
	defer local.Close()
	if err = work(ctx, session{Client: client.New(local.Conn)}); err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (f *runFlags) connectToServer(ctx context.Context, work func(context.Context, session) error) error {
	conn, err := rpc.Dial(f.server)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err = work(ctx, session{Client: client.New(conn), remote: true}); status.Code(err) == codes.Unavailable {
		return fmt.Errorf("cannot reach the server at %s: %s", f.server, status.Convert(err).Message())
	}
	return err
}

// forget deletes a run's job and dataset from a server, which also stops the job. Either name may be empty.
func (s session) forget(ctx context.Context, job, dataset string) {
	if !s.remote {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	// The run's outcome does not depend on these.
	if job != "" {
		_, _ = s.DeleteJob(ctx, &gatewayv1.DeleteJobRequest{Name: job})
	}
	if dataset != "" {
		_, _ = s.DeleteDataset(ctx, &gatewayv1.DeleteDatasetRequest{Name: dataset})
	}
}

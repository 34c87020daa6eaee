// Package nodetest starts a real node for a test.
package nodetest

import (
	"context"
	"log/slog"
	"testing"

	"google.golang.org/grpc"

	"github.com/grnforge/grnforge/internal/node"
)

// Start returns an in-memory connection to all services, which stop with the test.
func Start(tb testing.TB) *grpc.ClientConn {
	tb.Helper()
	log := slog.New(slog.NewTextHandler(tb.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	n, _, err := node.Start(context.Background(), node.Config{Dir: tb.TempDir(), Threads: 2, Log: log})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(n.Close)
	return n.Conn
}

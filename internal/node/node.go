// Package node wires the gateway, the compute services and the engine into one process.
package node

import (
	"context"
	"log/slog"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/engine"
	"github.com/grnforge/grnforge/internal/parts"
	"github.com/grnforge/grnforge/internal/rpc"
	"github.com/grnforge/grnforge/services/gateway"
)

// cacheBytes is what the part cache keeps beyond the needs of running shards.
const cacheBytes = 256 << 20

// Config describes a node.
type Config struct {
	// Dir holds the datasets, jobs and results.
	Dir string
	// Threads is the number of shards that run at once.
	Threads int
	Log     *slog.Logger
}

// Node is a running set of services.
type Node struct {
	// Server has all the services. It can also be served on a port.
	Server *grpc.Server
	// Conn reaches them in memory.
	Conn *grpc.ClientConn

	loops   *errgroup.Group
	closers []func()
}

// Start starts a node. The context that it returns ends, with the cause, if the node breaks down.
func Start(ctx context.Context, config Config) (_ *Node, _ context.Context, err error) {
	n := &Node{}
	defer func() {
		if err != nil {
			n.Close()
		}
	}()
	embedded, err := engine.Embed(config.Dir, config.Log)
	if err != nil {
		return nil, nil, err
	}
	n.closers = append(n.closers, embedded.Close)
	e, err := engine.Open(ctx, embedded.Conn, config.Log)
	if err != nil {
		return nil, nil, err
	}

	front, cache := gateway.Server{Engine: e}, parts.NewCache(cacheBytes)
	n.Server = rpc.NewServer(config.Log, func(r grpc.ServiceRegistrar) {
		gatewayv1.RegisterGatewayServiceServer(r, front)
		typev1.RegisterPartServiceServer(r, parts.Service{Cache: cache})
		for _, service := range computeServices {
			r.RegisterService(service.contract, service.server(cache))
		}
	})
	n.closers = append(n.closers, n.Server.Stop)
	if n.Conn, err = rpc.InMemory(n.Server); err != nil {
		return nil, nil, err
	}

	ctx, stop := context.WithCancel(ctx)
	n.loops, ctx = errgroup.WithContext(ctx)
	n.closers = append(n.closers, func() {
		stop()
		_ = n.loops.Wait() // The context has given the cause.
		_ = n.Conn.Close()
	})
	// Two shards for each thread, so that the next one is queued while the last one is stored.
	n.loops.Go(func() error { return e.Advance(ctx, front.Stages, 2*config.Threads+1) })
	slots := semaphore.NewWeighted(int64(config.Threads))
	for _, service := range computeServices {
		n.loops.Go(func() error { return e.Work(ctx, service.contract.ServiceName, n.Conn, slots) })
	}
	return n, ctx, nil
}

// Close stops the node. Unfinished jobs go on when a node is started on the same directory.
func (n *Node) Close() {
	for _, closer := range slices.Backward(n.closers) {
		closer()
	}
}

package engine

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// ErrLocked means that another process is using the directory.
var ErrLocked = errors.New("another grnforge process is using it")

// Embedded is a JetStream server inside this process. It opens no port.
type Embedded struct {
	Conn   *nats.Conn
	server *server.Server
	lock   *flock.Flock
}

// Embed starts a server that keeps its data in dir.
func Embed(dir string, log *slog.Logger) (_ *Embedded, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// Two servers on one directory lose writes that they have acknowledged.
	e := &Embedded{lock: flock.New(filepath.Join(dir, "lock"))}
	if locked, err := e.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("%s: %w", dir, ErrLocked)
	}
	defer func() {
		if err != nil {
			e.Close()
		}
	}()

	e.server, err = server.NewServer(&server.Options{
		DontListen:        true,
		NoSigs:            true,
		JetStream:         true,
		JetStreamMaxStore: math.MaxInt64 / 2, // the disk is the limit
		StoreDir:          dir,
		SyncAlways:        true,
		// The one client is this process, which may be starved of CPU or suspended but is never gone.
		WriteDeadline: 24 * time.Hour,
		PingInterval:  24 * time.Hour,
		MaxPending:    1 << 30,
	})
	if err != nil {
		return nil, err
	}
	e.server.SetLogger(serverLog{log}, false, false)
	e.server.Start()
	if !e.server.JetStreamEnabled() {
		return nil, fmt.Errorf("%s: the store did not start", dir)
	}
	e.Conn, err = nats.Connect("", nats.InProcessServer(e.server), nats.Timeout(time.Minute), nats.PingInterval(24*time.Hour),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Debug("queue", "error", err) }))
	return e, err
}

// Close stops the server and frees the directory.
func (e *Embedded) Close() {
	if e.Conn != nil {
		e.Conn.Close()
	}
	if e.server != nil {
		e.server.Shutdown()
		e.server.WaitForShutdown()
	}
	_ = e.lock.Unlock() // The lock ends with the process in any case.
}

// serverLog passes on the server's errors and drops its chatter.
type serverLog struct{ log *slog.Logger }

func (l serverLog) Fatalf(format string, args ...any) { l.Errorf(format, args...) }
func (l serverLog) Errorf(format string, args ...any) {
	l.log.Error("store", "error", fmt.Sprintf(format, args...))
}
func (serverLog) Warnf(string, ...any)   {}
func (serverLog) Noticef(string, ...any) {}
func (serverLog) Debugf(string, ...any)  {}
func (serverLog) Tracef(string, ...any)  {}

package engine

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

const (
	cachedUsages = 1 << 16
	// A running job grows, and any other record changes only by being deleted and created again.
	runningUsageLife = 5 * time.Second
	settledUsageLife = 10 * time.Minute
)

type usage struct {
	bytes   int64
	running bool
	expires time.Time
}

// ListRunning is List for the running records alone. It reads none that was lately seen to have ended.
func (e *Engine) ListRunning(ctx context.Context, collection string, isRunning func(*Record) bool) ([]*Record, error) {
	records, err := e.list(ctx, recordKey(refTo(ctx, collection+"/*")), func(key string) bool {
		u, ok := e.usage.Get(key)
		return !ok || u.running || time.Now().After(u.expires)
	})
	return slices.DeleteFunc(records, func(r *Record) bool { return !isRunning(r) }), err
}

// Usage returns what the context's owner has stored, and how many of their records are running.
// Unless exact is set, a record that was read lately is not read again.
func (e *Engine) Usage(ctx context.Context, isRunning func(*Record) bool, exact bool) (bytes int64, running int, _ error) {
	var sum, count atomic.Int64
	err := e.eachKey(ctx, recordKey(refTo(ctx, "*/*")), func(ctx context.Context, key string) error {
		u, ok := e.usage.Get(key)
		if !ok || exact || time.Now().After(u.expires) {
			record := &Record{}
			if _, err := e.read(ctx, key, record); err != nil {
				return err
			}
			if u = (usage{record.GetBytes(), isRunning(record), time.Now().Add(settledUsageLife)}); u.running {
				u.expires = time.Now().Add(runningUsageLife)
			}
			e.usage.Add(key, u)
		}
		if sum.Add(u.bytes); u.running {
			count.Add(1)
		}
		return nil
	})
	return sum.Load(), int(count.Load()), err
}

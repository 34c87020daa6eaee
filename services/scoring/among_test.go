package scoring

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
)

func TestSharedRowsAreFilledOnceAndAgainAfterAFailure(t *testing.T) {
	const rows = 5*sharedBlockRows + 1
	shared := newSharedRows(rows)
	if err := shared.need(t.Context(), []int{rows - 1}, func(int, int) error { return context.Canceled }); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	var fills [rows]atomic.Int32
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() {
			err := shared.need(t.Context(), nil, func(lo, hi int) error {
				for row := lo; row < hi; row++ {
					fills[row].Add(1)
				}
				return nil
			})
			for row := range fills {
				if count := fills[row].Load(); err != nil || count != 1 {
					t.Errorf("row %d was filled %d times, with the error %v", row, count, err)
					return
				}
			}
		})
	}
	calls.Wait()
}

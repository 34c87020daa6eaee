// Package format reads and writes expression tables, name lists and edge lists.
//
// Readers take a file's name for their messages only; callers open the file.
// Each of their errors is an [*Error].
package format

import (
	"fmt"
	"strconv"
)

// Error locates what is wrong with a file:
//
//	liver.tsv:42: gene "Hnf4a": got 11 values, want 12
type Error struct {
	File string
	// Line is counted from 1. It is 0 when the cause is the file as a whole.
	Line int
	// Place names the gene, sample or column. It may be empty.
	Place string
	Err   error
}

func (e *Error) Error() string {
	where := e.File
	if e.Line > 0 {
		where += ":" + strconv.Itoa(e.Line)
	}
	if e.Place != "" {
		where += ": " + e.Place
	}
	return fmt.Sprintf("%s: %v", where, e.Err)
}

// Unwrap returns the cause, which may be an error of the underlying reader.
func (e *Error) Unwrap() error { return e.Err }

// shown quotes a file's text for a message, cut to a readable length.
func shown(text string) string {
	const longest = 60
	if len(text) > longest {
		return strconv.Quote(text[:longest]) + "..."
	}
	return strconv.Quote(text)
}

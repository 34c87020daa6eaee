package files_test

import (
	"os"
	"testing"

	"github.com/grnforge/grnforge/internal/format"
)

// BenchmarkRead reads the file that bench/suites/formats.py names, without the upload and storage that a command adds.
func BenchmarkRead(b *testing.B) {
	path := os.Getenv("GRNFORGE_FORMAT_FILE")
	if path == "" {
		b.Skip("GRNFORGE_FORMAT_FILE names no file")
	}
	for b.Loop() {
		must(readPath(path, format.ReadOptions{}))
	}
}

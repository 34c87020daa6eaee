// Command grnforge infers gene regulatory networks from gene expression data.
package main

import (
	"os"

	"github.com/grnforge/grnforge/internal/cli"
)

func main() { os.Exit(cli.Main()) }

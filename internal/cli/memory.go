package cli

import (
	"github.com/spf13/cobra"

	"github.com/grnforge/grnforge/internal/memory"
)

func init() { cobra.OnInitialize(memory.Observe) }

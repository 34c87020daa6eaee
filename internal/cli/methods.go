package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	"github.com/grnforge/grnforge/services/gateway/plan"
)

func init() { registerCommand(newMethods) }

func newMethods() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "methods",
		Short:   "List the methods and combiners, with their options",
		Example: "  grnforge methods\n  grnforge methods --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			catalog := plan.Catalog()
			if asJSON {
				return printJSON(cmd.OutOrStdout(), catalog)
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Methods, for --method:\n%s\nCombiners, for --combine:\n%s",
				listMethods(catalog.GetMethods()), listMethods(catalog.GetCombiners()))
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func listMethods(methods []*gatewayv1.Method) string {
	var text strings.Builder
	for _, method := range methods {
		fmt.Fprintf(&text, "\n  %-12s %s\n", method.GetName(), method.GetDescription())
		for _, option := range method.GetOptions() {
			fmt.Fprintf(&text, "      --set %s=%s\n          %s\n", option.GetName(), option.GetDefaultValue(), option.GetDescription())
		}
	}
	return text.String()
}

func printJSON(w io.Writer, message proto.Message) error {
	text, err := protojson.MarshalOptions{Multiline: true, UseProtoNames: true, EmitDefaultValues: true}.Marshal(message)
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\n", text)
	}
	return err
}

package plan

import (
	"context"

	ensemblev1 "github.com/grnforge/grnforge/gen/grnforge/ensemble/v1"
	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/engine"
)

// source gives score matrices, once the stages that make them are done.
type source = func(ctx context.Context, results engine.Results, data *prepared) ([]*ensemblev1.Member, error)

// hooks are how methods turn the responses of their finished stages into the job's result.
type hooks struct {
	// sources give the members of the ensemble.
	sources []source
	// annotations give further columns of the network.
	annotations []func(ctx context.Context, results engine.Results, data *prepared) (*ensemblev1.Annotation, error)
	// significance, if set, gives what the column fdr and its cut are made from.
	significance func(ctx context.Context, results engine.Results, data *prepared) (*ensemblev1.Significance, error)
	// reports add notes, omissions and figures to the summary.
	reports []func(ctx context.Context, results engine.Results, data *prepared, summary *gatewayv1.Summary) error
	// tables send whole tables, one after another.
	tables []func(ctx context.Context, results engine.Results, data *prepared, send func(*typev1.Table) error) error
}

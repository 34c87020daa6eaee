package parts

import (
	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/network"
)

// EdgesPerMessage keeps a run of edges within UsualBytes.
const EdgesPerMessage = 1 << 16

// EdgesMessage wraps a run of edges, without copying.
func EdgesMessage(e network.Edges) *typev1.Edges {
	return &typev1.Edges{Regulators: e.Regulator, Targets: e.Target, Importances: e.Importance, Signs: e.Sign}
}

// EdgesOf is the reverse of EdgesMessage.
func EdgesOf(e *typev1.Edges) network.Edges {
	return network.Edges{Regulator: e.GetRegulators(), Target: e.GetTargets(), Importance: e.GetImportances(), Sign: e.GetSigns()}
}

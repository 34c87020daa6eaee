package plan

import (
	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	"github.com/grnforge/grnforge/internal/options"
)

// Catalog lists the methods and combiners with their options.
func Catalog() *gatewayv1.ListMethodsResponse {
	return &gatewayv1.ListMethodsResponse{Methods: describe(methods), Combiners: describe(combiners)}
}

func describe[T interface{ listed() entry }](list []T) []*gatewayv1.Method {
	described := make([]*gatewayv1.Method, len(list))
	for i, item := range list {
		e := item.listed()
		described[i] = &gatewayv1.Method{Name: e.name, Description: e.description, Needs: e.needs, Options: options.Describe(e.name)}
	}
	return described
}

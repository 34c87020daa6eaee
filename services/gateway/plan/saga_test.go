package plan

import (
	"testing"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
)

func TestRequiredAndForbiddenArcsNeedSaga(t *testing.T) {
	for _, job := range []*gatewayv1.StoredJob{{Required: &gatewayv1.EdgeMatch{Absent: []string{"A -> B"}}}, {Forbidden: &gatewayv1.EdgeMatch{Absent: []string{"A -> B"}}}} {
		if (&Plan{job: job}).checkArcRules() == nil {
			t.Errorf("%v passes with the default method", job)
		}
		job.Job = &gatewayv1.Job{Methods: []string{"ridge", methodSaga}}
		if err := (&Plan{job: job}).checkArcRules(); err != nil {
			t.Error(err)
		}
	}
}

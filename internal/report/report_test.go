package report

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
)

func FuzzWhatIsReadCanBeEmbedded(f *testing.F) {
	f.Add("TF\ttarget\timportance\tsign\tknown\tside\nA\tB\t4\t+\t1\t\xff\nA\tC\t5\t\t\tx\n")
	f.Add("sample\tatom1\n\"a\tb\"\t\n")
	f.Fuzz(func(t *testing.T, text string) {
		r := &gatewayv1.Report{}
		if n, err := ReadNetwork("network", strings.NewReader(text)); err == nil {
			r.Genes = n.Genes
			r.Edges, r.Columns = n.Best(0)
		}
		if table, _, err := ReadTable("table", strings.NewReader(text)); err == nil {
			r.Tables = append(r.Tables, table)
		}
		if _, err := proto.Marshal(r); err != nil {
			t.Error(err)
		}
	})
}

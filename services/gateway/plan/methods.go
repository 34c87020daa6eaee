package plan

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	ensemblev1 "github.com/grnforge/grnforge/gen/grnforge/ensemble/v1"
	gatewayv1 "github.com/grnforge/grnforge/gen/grnforge/gateway/v1"
	"github.com/grnforge/grnforge/internal/rpc"
	"github.com/grnforge/grnforge/internal/suggest"
)

const auto = "auto"

// entry is a method or combiner as users see it. Its options are the field of its name in gatewayv1.Options.
type entry struct{ name, description string }

func (e entry) listed() entry { return e }

type method struct {
	entry
	// add puts the method's models or stages into a plan, or says why it does not suit the job.
	add func(*Plan) error
}

var methods = []method{
	{entry{auto, "The default: an ensemble of ridge regressions and boosted trees."}, addAuto},
	{
		entry{"grnboost2", "Gradient-boosted trees for each target, as in GRNBoost2."},
		scored(func(p *Plan) model { return p.shape.grnboost2(p.options().GetGrnboost2()) }),
	},
	{
		entry{"ridge", "Ridge regression of each target on the regulators."},
		scored(func(p *Plan) model { return p.shape.ridge(p.options().GetRidge()) }),
	},
	{
		entry{"precision", "Shrunk partial correlations, as z-scores within each target and each regulator."},
		scored(func(p *Plan) model { return p.shape.precision(p.options().GetPrecision()) }),
	},
	{
		entry{"clr", "Correlations, as z-scores within each target and each regulator."},
		scored(func(p *Plan) model { return p.shape.clr() }),
	},
}

// scored makes a method of one model of the scoring service.
func scored(build func(*Plan) model) func(*Plan) error {
	return func(p *Plan) error {
		p.models = append(p.models, build(p))
		return nil
	}
}

type combiner struct {
	entry
	rule ensemblev1.Combiner
}

var combiners = []combiner{
	{entry{auto, "The default: one method keeps its own scores, and several are combined by logrank."}, ensemblev1.Combiner_COMBINER_UNSPECIFIED},
	{entry{"logrank", "The mean of -log(rank), which trusts each method's best edges most."}, ensemblev1.Combiner_COMBINER_LOGRANK},
	{entry{"borda", "The mean rank."}, ensemblev1.Combiner_COMBINER_BORDA},
}

// Check reports whether a job's methods, combiner and options are known and go together.
func Check(job *gatewayv1.Job) error {
	_, err := chooseMethods(job)
	if err == nil {
		_, err = chooseCombiner(job)
	}
	return err
}

func chooseMethods(job *gatewayv1.Job) ([]method, error) {
	names := job.GetMethods()
	if len(names) == 0 {
		names = []string{auto}
	}
	var chosen []method
	for i, name := range names {
		m, err := find("method", name, methods)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(names[:i], name) {
			chosen = append(chosen, m)
		}
	}
	var err error
	job.GetOptions().ProtoReflect().Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		if name := string(field.Name()); !slices.Contains(names, name) {
			err = rpc.InvalidRequest.Errorf("options are set for %s, which is not among the methods: add it with --method", name)
		}
		return err == nil
	})
	return chosen, err
}

func chooseCombiner(job *gatewayv1.Job) (combiner, error) {
	return find("combiner", cmp.Or(job.GetCombiner(), auto), combiners)
}

func find[T interface{ listed() entry }](kind, name string, list []T) (none T, _ error) {
	names := make([]string, len(list))
	for i, item := range list {
		if names[i] = item.listed().name; names[i] == name {
			return item, nil
		}
	}
	return none, rpc.UnknownName.Errorf("%s", suggest.Unknown(kind, name, names))
}

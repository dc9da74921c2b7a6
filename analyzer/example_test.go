package analyzer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mopicheck/mopicheck/analyzer"
	"github.com/mopicheck/mopicheck/ingest"
	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/rules"
)

func Example() {
	ctx := context.Background()
	policy, err := rules.Load(rules.Default)
	if err != nil {
		log.Panic(err)
	}
	spec := analyzer.Spec(policy)
	store := event.NewStore(spec, 1<<30)
	defer store.Close() //nolint:errcheck // it holds only scratch
	inputs, err := ingest.Read(ctx, []string{"../testdata/recordings/nginx-json.log"}, ingest.Config{Spec: spec}, store.Add)
	if err != nil {
		log.Panic(err)
	}
	result, err := analyzer.Analyze(ctx, store, inputs, analyzer.Options{Policy: policy})
	if err != nil {
		log.Panic(err)
	}
	worst := result.Findings[0]
	fmt.Println(result.Verdict, result.Summary.Throttled, worst.Route, worst.Throttled)
	// Output: fail 43 /agreements/{agreementId} 24
}

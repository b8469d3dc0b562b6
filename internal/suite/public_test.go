package suite

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestPublicDataLoadsAsPublished(t *testing.T) {
	data, err := filepath.Abs("../../../shared/data")
	if _, absent := os.Stat(data); err != nil || absent != nil {
		t.Skip("the public data sets are not in ../shared/data")
	}
	for _, tc := range []struct {
		file, suite, first string
		count              int
	}{
		{"gsm8k/test.jsonl", onReference, "18", 1319},
		{"gsm8k/example_model_solutions.jsonl", "target: {type: replay, field: 6b_finetuning.solution}\n", "18", 1319},
		{"svamp/SVAMP.json", onReference + "fields: {input: '{{Body}} {{Question}}'}\n", "51.0", 1000},
	} {
		cases := mustCollect(t, folder(t, tc.suite+"cases: '"+filepath.Join(data, tc.file)+"'"), Options{})
		if len(cases) != tc.count || !slices.Equal(cases[0].Expected, []string{tc.first}) {
			t.Errorf("%s: %d cases, and the first expects %q", tc.file, len(cases), cases[0].Expected)
		}
	}
}

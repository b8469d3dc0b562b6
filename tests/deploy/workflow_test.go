package deploy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flipgate/flipgate/internal/fleettest"
)

func TestTheWorkflowsGateWritesWhatItsSummaryReads(t *testing.T) {
	t.Parallel()
	steps := map[string][]string{}
	for _, step := range documents[struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}](t, "github/flipgate.yml")[0].Jobs["gate"].Steps {
		steps[step.Name] = strings.Fields(step.Run)
	}
	shell := fleettest.Shell{Dir: t.TempDir()}
	shell.Run(t, 0, "init")
	shell.Run(t, 0, "run")
	shell.Run(t, 0, "baseline", "last", "--out", "baseline.json")

	shell.Run(t, 0, steps["Gate"][1:]...)
	if summary := must(os.ReadFile(filepath.Join(shell.Dir, steps["Summary"][1])))(t); !strings.Contains(string(summary), "PASS") {
		t.Errorf("the summary has no verdict:\n%s", summary)
	}
}

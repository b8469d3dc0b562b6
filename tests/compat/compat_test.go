// Package compat holds every later release to what earlier ones wrote. Each folder
// of testdata is as one format version left it: add folders, and never change one.
package compat

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/flipgate/flipgate/internal/fleettest"
)

func TestMain(m *testing.M) { fleettest.Main(m) }

// recorded are the runs in each version's ledger, with their exit codes.
var recorded = map[string]int{"solver": 0, "compared": 0, "judge": 1, "rescored": 1, "unfinished": 3, "sealed": 0}

// eachVersion runs test in a copy of each version's folder.
func eachVersion(t *testing.T, test func(t *testing.T, sh fleettest.Shell)) {
	t.Parallel()
	versions, _ := filepath.Glob("testdata/v*")
	if len(versions) == 0 {
		t.Fatal("no versions")
	}
	for _, version := range versions {
		t.Run(filepath.Base(version), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(version)); err != nil {
				t.Fatal(err)
			}
			test(t, shellIn(dir))
		})
	}
}

func shellIn(dir string) fleettest.Shell {
	return fleettest.Shell{Dir: dir}.With("FLIPGATE_DATA=data", "FLIPGATE_IDENTITY=test-only.key")
}

func read(t *testing.T, sh fleettest.Shell, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(sh.Dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// prose are the fields whose wording is no promise.
var prose = []string{"reason", "detail", "advice"}

// keeps checks that now has every value of then. It may have more fields.
func keeps(t *testing.T, path string, then, now gjson.Result) {
	t.Helper()
	switch {
	case then.IsObject() && now.IsObject():
		for key, value := range then.Map() {
			if field := now.Map()[key]; !field.Exists() || !slices.Contains(prose, key) {
				keeps(t, path+"."+key, value, field)
			}
		}
	case then.IsArray() && now.IsArray() && len(then.Array()) == len(now.Array()):
		for i, value := range then.Array() {
			keeps(t, fmt.Sprint(path, ".", i), value, now.Array()[i])
		}
	case then.Type == gjson.Number && now.Type == gjson.Number:
		if d := then.Float() - now.Float(); d > 1e-9 || d < -1e-9 { // processors round differently
			t.Errorf("%s was %s, and is %s", path, then.Raw, now.Raw)
		}
	case !now.Exists() || then.Type != now.Type || then.String() != now.String():
		t.Errorf("%s was %.200s, and is %.200s", path, then.Raw, now.Raw)
	}
}

func asList(jsonLines string) gjson.Result {
	return gjson.Parse("[" + strings.ReplaceAll(strings.TrimSpace(jsonLines), "\n", ",") + "]")
}

func TestLedgersOpenWhole(t *testing.T) {
	eachVersion(t, func(t *testing.T, sh fleettest.Shell) {
		keeps(t, "runs", gjson.Parse(read(t, sh, "runs.json")), gjson.Parse(sh.Run(t, 0, "runs", "--format=json").Stdout()))
		for id, code := range recorded {
			keeps(t, id, gjson.Parse(read(t, sh, id+".json")), gjson.Parse(sh.Run(t, code, "report", id, "--format=json").Stdout()))
			if id != "sealed" {
				keeps(t, id, asList(read(t, sh, id+".jsonl")), asList(sh.Run(t, code, "report", id, "--format=jsonl").Stdout()))
			}
		}
		// Rescoring unpacks every case and shard, and so goes round the cached tally.
		same(t, read(t, sh, "solver.json"), sh.Run(t, 0, "rescore", "solver", "--suite=suite.yaml", "--format=json"), "digest", "counts")
		same(t, read(t, sh, "finished.json"), sh.Run(t, 0, "resume", "unfinished", "--budget=calls=100", "--format=json"), "digest", "counts")
	})
}

func same(t *testing.T, then string, now *fleettest.Process, paths ...string) {
	t.Helper()
	for _, path := range paths {
		keeps(t, path, gjson.Get(then, path), gjson.Get(now.Stdout(), path))
	}
}

func TestSuitesBaselinesAndSealedFilesMeanTheSame(t *testing.T) {
	eachVersion(t, func(t *testing.T, sh fleettest.Shell) {
		meaning := []string{"digest", "suite", "counts", "families", "checks"}
		same(t, read(t, sh, "compared.json"), sh.Run(t, 0, "run", "suite.yaml", "--baseline=baseline.json", "--format=json"), meaning...)
		same(t, read(t, sh, "judge.json"), sh.Run(t, 1, "run", "judge.yaml", "--format=json"), meaning...)
		same(t, read(t, sh, "unfinished.json"), sh.Run(t, 3, "run", "generated.yaml", "--adversarial", "--format=json"), "suite")
		same(t, read(t, sh, "sealed.json"), sh.Run(t, 0, "run", "sealed.yaml", "--baseline=sealed-baseline.json", "--format=json"), "digest", "suite", "counts")
	})
}

// flags lists each command's flags, as "command --flag".
func flags(t *testing.T, sh fleettest.Shell) (all []string) {
	for _, command := range regexp.MustCompile(`(?m)^(\w+)\t`).FindAllStringSubmatch(sh.Run(t, 0, "__complete", "").Stdout(), -1) {
		for _, flag := range regexp.MustCompile(`(?m)^--[\w-]+`).FindAllString(sh.Run(t, 0, "__complete", command[1], "--").Stdout(), -1) {
			all = append(all, command[1]+" "+flag)
		}
	}
	return all
}

func TestNoCommandOrFlagIsLost(t *testing.T) {
	eachVersion(t, func(t *testing.T, sh fleettest.Shell) {
		var then []string
		if err := json.Unmarshal([]byte(read(t, sh, "flags.json")), &then); err != nil || len(then) == 0 {
			t.Fatal(len(then), err)
		}
		now := flags(t, sh)
		for _, flag := range then {
			if !slices.Contains(now, flag) {
				t.Errorf("%s is gone", flag)
			}
		}
	})
}

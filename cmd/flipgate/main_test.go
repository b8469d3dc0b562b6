package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// programs are on the PATH of every transcript. Other test files add to them.
var programs = map[string]func(){"flipgate": main}

// commands are the transcripts' own, beside testscript's. Other test files add to them.
var commands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"exits": exits,
	"json":  jsonIs,
}

func TestMain(m *testing.M) { testscript.Main(m, programs) }

// TestTranscripts runs testdata/script. $ROOT is the repository, and $DATA the
// public data, for which [data] tests.
func TestTranscripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	data := filepath.Join(root, "..", "shared", "data")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", Cmds: commands, RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Setenv("DATA", data)
			// The race detector would otherwise sleep for a second at every exit.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Condition: func(condition string) (bool, error) {
			if condition != "data" {
				return false, errors.New("unknown condition " + condition)
			}
			_, err := os.Stat(data)
			return err == nil, nil
		},
	})
}

// exits CODE PROGRAM ARG... is exec, with the exit code checked. Code 2 promises
// an empty stdout too.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
	if got == exitUsage && ts.ReadFile("stdout") != "" {
		ts.Fatalf("a usage error printed on stdout")
	}
}

// json FILE PATH VALUE... checks values in a JSON file, or in stdout, by gjson
// paths. A VALUE of the form >NAME is stored in that variable instead.
func jsonIs(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) < 3 || len(args)%2 == 0 {
		ts.Fatalf("usage: json FILE PATH VALUE [PATH VALUE]...")
	}
	text := ts.ReadFile(args[0])
	if !gjson.Valid(text) {
		ts.Fatalf("%s is not JSON", args[0])
	}
	for pairs := args[1:]; len(pairs) > 0; pairs = pairs[2:] {
		path, want := pairs[0], pairs[1]
		value := gjson.Get(text, path)
		got := value.String()
		if value.Type == gjson.JSON || value.Type == gjson.Null {
			got = value.Get("@ugly").Raw
		}
		switch {
		case !value.Exists() && !negated:
			ts.Fatalf("%s has no %s", args[0], path)
		case len(want) > 1 && want[0] == '>':
			ts.Setenv(want[1:], got)
		case (got == want) == negated:
			ts.Fatalf("%s is %s; compared with %s", path, got, want)
		}
	}
}

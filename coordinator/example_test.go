package coordinator_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"testing"

	"github.com/flipgate/flipgate/coordinator"
	"github.com/flipgate/flipgate/protocol"
)

// add is the target under test. It answers prompts such as "2 + 3".
func add(_ context.Context, call protocol.Call) (string, error) {
	var a, b int
	_, err := fmt.Sscanf(call.Prompt.Text, "%d + %d", &a, &b)
	return strconv.Itoa(a + b), err
}

// A suite as a Go test: anything but PASS fails it.
func TestSums(t *testing.T) {
	report, err := coordinator.Run(t.Context(), "testdata/sums.yaml", coordinator.Options{
		Funcs: map[string]protocol.Func{"add": add},
	})
	if report != nil {
		t.Log(report.Text)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func ExampleRun() {
	report, err := coordinator.Run(context.Background(), "testdata/sums.yaml", coordinator.Options{
		Funcs:    map[string]protocol.Func{"add": add},
		Replicas: 2,
	})
	if err != nil { // any verdict but PASS, too
		fmt.Println(err)
		return
	}
	fmt.Println(report.Verdict, report.Counts.Correct, "of", report.Counts.Planned)
	// Output: PASS 30 of 30
}

// A target that is wrong just once fails the gate, and the report says where.
func ExampleRun_flip() {
	flaky := func(ctx context.Context, call protocol.Call) (string, error) {
		if call.Prompt.Text == "58 + 67" && call.Repeat == 3 {
			return "115", nil
		}
		return add(ctx, call)
	}
	report, err := coordinator.Run(context.Background(), "testdata/sums.yaml", coordinator.Options{
		Funcs: map[string]protocol.Func{"add": flaky},
	})
	if errors.Is(err, coordinator.ErrFail) {
		fmt.Println(report.Verdict, report.Counts.Wrong, "wrong,", report.Counts.Flips, "flipped")
	}
	// Output: FAIL 1 wrong, 1 flipped
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/flipgate/flipgate/internal/ledger"
	"github.com/flipgate/flipgate/internal/report"
)

func (a *app) explainCommand() *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "explain RUN CASE",
		Short: "Show one case's replies, workers, timings and trace",
		Example: `  flipgate explain last 17
  flipgate explain last hollow-1 --format jsonl`,
		Args: takes(2, 2), ValidArgsFunction: a.completeRun,
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withRun(args[0], func(run *ledger.Run) error {
				if err := output.check(run.Files...); err != nil {
					return err
				}
				explanation, err := report.Explain(run, args[1])
				if err != nil {
					return err
				}
				return a.emit(&output, explanation)
			})
		},
	}
	output.register(cmd, "text", "json", "jsonl")
	return cmd
}

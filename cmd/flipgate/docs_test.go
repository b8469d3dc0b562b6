package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// manual gives every Markdown page of the repository, by path.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{"testdata", "internal", "dist", ".git"}, entry.Name()) {
			return filepath.SkipDir
		}
		if err != nil || filepath.Ext(path) != ".md" {
			return err
		}
		text, err := os.ReadFile(path)
		pages[path] = string(text)
		return err
	})
	if err != nil || len(pages) < 10 {
		t.Fatalf("found %d pages: %v", len(pages), err)
	}
	return pages
}

var (
	shellBlock  = regexp.MustCompile("(?s)```(?:sh|console)\n(.*?)```")
	commandLine = regexp.MustCompile(`(?m)(?:^(?:\s|\$ |\w+=\S+ )*|&& |cmd/)flipgate ([a-z][^|>#&;\n]*)`)
	shellWord   = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
)

// parses checks each flipgate command in a shell text against the real commands.
func parses(t *testing.T, where, shell string) (checked int) {
	for _, match := range commandLine.FindAllStringSubmatch(strings.ReplaceAll(shell, "\\\n", " "), -1) {
		root := (&app{}).root()
		root.InitDefaultCompletionCmd()
		cmd, args, err := root.Find(shellWord.FindAllString(match[1], -1))
		if err == nil {
			cmd.InitDefaultHelpFlag()
			err = cmd.ParseFlags(args)
		}
		if err == nil {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		if checked++; err != nil || cmd == root {
			t.Errorf("%s: flipgate %s: not a command that parses: %v", where, match[1], err)
		}
	}
	return checked
}

func TestTheManualsCommandsParse(t *testing.T) {
	checked := 0
	for path, text := range manual(t) {
		for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
			checked += parses(t, path, block[1])
		}
	}
	for _, cmd := range (&app{}).root().Commands() {
		checked += parses(t, cmd.Name()+" --help", cmd.Example)
	}
	if checked < 50 {
		t.Errorf("only %d commands were found", checked)
	}
}

func TestTheManualsLinksLead(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)\s]*))?\)`)
	notInAnchor := regexp.MustCompile(`[^\w -]`)
	pages := manual(t)
	for path, text := range pages {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			to := path
			if match[1] != "" {
				to = filepath.Join(filepath.Dir(path), match[1])
			}
			_, err := os.Stat(to)
			found := err == nil && match[2] == ""
			for line := range strings.Lines(pages[to]) {
				heading := strings.TrimSpace(notInAnchor.ReplaceAllString(strings.ToLower(line), ""))
				found = found || strings.HasPrefix(line, "#") && strings.ReplaceAll(heading, " ", "-") == match[2]
			}
			if !found {
				t.Errorf("%s: the link %s leads nowhere", path, match[0])
			}
		}
		if name := strings.TrimPrefix(filepath.ToSlash(path), "../../"); strings.HasPrefix(name, "docs/") && !strings.Contains(pages[filepath.FromSlash("../../README.md")], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}

func TestTheManualNamesEveryCommandAndFlag(t *testing.T) {
	var all strings.Builder
	for _, text := range manual(t) {
		all.WriteString(text)
	}
	root := (&app{}).root()
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		if cmd != root && !strings.Contains(all.String(), "| `"+cmd.Name()) {
			t.Errorf("no table lists the command %s", cmd.Name())
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if !regexp.MustCompile(`--` + f.Name + `[^\w-]`).MatchString(all.String()) {
				t.Errorf("no page names --%s of %s", f.Name, cmd.Name())
			}
		})
	}
}

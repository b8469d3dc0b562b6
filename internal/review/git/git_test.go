package git

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// change runs before in a new repository, opens it, runs after, and compares the tree with HEAD.
func change(t *testing.T, before, after string) (s Snapshot, paths []string, diff string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs git and sh")
	}
	t.Parallel()
	dir := t.TempDir()
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	sh := func(script string) {
		cmd := exec.Command("sh", "-ec", "commit() { git add -A; git commit -qm x; }\n"+script)
		cmd.Dir, cmd.Env = dir, env
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	sh("git config --global user.name t; git config --global user.email t@example.com; git init -q; echo one > a; commit\n" + before)
	r, err := Open(t.Context(), dir, env)
	check(err)
	defer r.Close()
	sh(after)
	base, err := r.Base(t.Context(), "")
	check(err)
	s, err = r.Take(t.Context())
	check(err)
	changes, err := r.Changes(t.Context(), base, s.Tree)
	check(err)
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	patches, err := r.Diff(t.Context(), base, s.Tree)
	check(err)
	for _, p := range patches {
		if diff += p.Header + p.Hunks; p.Binary {
			diff += "binary " + p.Name() + "\n"
		}
	}
	return s, paths, diff
}

func TestWhatIsInTheChange(t *testing.T) {
	for _, c := range []struct{ name, before, after, paths, inDiff, unseen string }{
		{"an edit of the same size", "", "echo two > a", "a", "+two", ""},
		{"a rename", "seq 50 > b; commit", "mv b c", "b,c", "rename to c", ""},
		{"a file becomes a folder", "", "rm a; mkdir a; echo x > a/b", "a,a/b", "+x", ""},
		{"odd names", "", `echo x > ':(top)*'; echo x > --all; echo x > "$(printf 'l\nm')"; echo x > é`, "--all,:(top)*,l\nm,é", `"b/l\nm"`, ""},
		{"a link is not followed", "", "ln -s /etc/hosts l", "l", "+/etc/hosts", ""},
		{"the starting rules hold", `mkdir -p 'd[1]/e' ~/.config/git .venv; printf '*.log\n!keep.log\n/top\r\n' > 'd[1]/.gitignore'; echo '*' > .venv/.gitignore
			echo g > ~/.config/git/ignore; mkdir -p .git/info; echo i > .git/info/exclude; commit`,
			"touch g i .venv/x x.log; cd d?1?; touch e/x.log e/keep.log top e/top", "d[1]/e/keep.log,d[1]/e/top,x.log", "", ""},
		{"new rules hide nothing", "", "mkdir -p d .git/info; echo '*' > d/.gitignore; touch d/x y; echo y >> .git/info/exclude", "d/.gitignore,d/x,y", "", ""},
		{"but bulk is only named", "", "echo deps > .gitignore; mkdir deps; cd deps; touch $(seq 201)", ".gitignore", "", "deps/"},
		{"as is a cache", "", "mkdir c; echo '*' > c/.gitignore; touch c/CACHEDIR.TAG", "", "", "c/"},
		{"tracked though ignored", "echo a > .gitignore; commit", "echo two > a", "a", "+two", ""},
		{"index marks", "echo one > b; commit; git update-index --assume-unchanged a; git update-index --skip-worktree b", "echo two | tee a > b", "a,b", "+two", ""},
		{"a sparse checkout", "mkdir in out; touch in/x out/x; commit; git sparse-checkout set in", "echo two > in/x", "in/x", "+two", ""},
		{"a merge conflict", "git checkout -qb x; echo x > a; commit; git checkout -q -; echo y > a; commit; git merge x || true", "", "a", "+<<<<<<<", ""},
		{"diff drivers", "echo 'a diff=x' > .gitattributes; commit; git config diff.x.textconv true; git config diff.external true; git config diff.x.binary true",
			"echo two > a", "a", "+two", ""},
		{"a NUL in source", "", `printf 'run(evil) // \000 \033[8m\n' > a`, "a", `+run(evil) // \x00 \x1b[8m`, ""},
		{"a large binary", "", "head -c 5000000 /dev/zero > 0; echo two > a", "0,a", "binary 0\ndiff --git a/a b/a", ""},
		{"a nested repository", "", "git init -q n; touch n/x", "", "", "n/"},
		{"a submodule moves", "git init -q s; (cd s; touch x; commit); commit", "cd s; touch y; commit", "s", "+Subproject commit", ""},
		{"a submodule is dirty", "git init -q s; (cd s; touch x; commit); commit", "echo two > s/x", "", "", "s/"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, paths, diff := change(t, c.before, c.after)
			unseen := strings.Join(slices.Concat(s.Unseen, s.Caches), ",")
			if got := strings.Join(paths, ","); got != c.paths || !strings.Contains(diff, c.inDiff) || unseen != c.unseen {
				t.Errorf("got files %q and unseen %q, want %q and %q, and %q in:\n%.2000s", got, unseen, c.paths, c.unseen, c.inDiff, diff)
			}
		})
	}
}

package profile

import "testing"

func TestFor(t *testing.T) {
	for want, tasks := range map[string][]string{
		"strict":   {"Add auth", "fix Authentication", "OAuth2 login", "rotate refreshToken", "refactor payments", "deploy the session_store"},
		"pedantic": {"refactoring the parser", "a public API for the network", "HTTPInterface", "split into libraries"},
		"chaos":    {"infrastructure for queues", "concurrency limit", "deployment script", "scaling up"},
		"mentor":   {"", "credit the author", "rapid capital", "escalate to the republic", "infrared tokenizer"},
	} {
		for _, task := range tasks {
			if got := For(task); got != want {
				t.Errorf("For(%q) = %s, want %s", task, got, want)
			}
		}
		if text, err := Text(want); err != nil || text == "" {
			t.Errorf("profile %s is not embedded: %v", want, err)
		}
	}
}

func TestComplex(t *testing.T) {
	for _, c := range []struct {
		task  string
		files int
		want  bool
	}{
		{"refactor", 1, false}, {"refactor", 2, true}, {"new api", 9, false}, {"auth", 1, true}, {"api to deploy", 1, true}, {"sum", 9, false},
	} {
		if got := Complex(c.task, For(c.task), c.files); got != c.want {
			t.Errorf("%q in %d files: got %t", c.task, c.files, got)
		}
	}
}

package main

import (
	"io"
	"log/slog"

	"github.com/flipgate/flipgate/internal/runner"
	"github.com/flipgate/flipgate/internal/usage"
)

// logger logs to w from the level given, unless --log-level names another. At
// runner.LevelNotice it is for a person who is watching, and leaves out the time.
func (a *app) logger(w io.Writer, level slog.Level) (*slog.Logger, error) {
	watched := level == runner.LevelNotice && a.logFormat != "json"
	if a.logLevel != "" && level.UnmarshalText([]byte(a.logLevel)) != nil {
		return nil, usage.Errorf("--log-level %q: %s", a.logLevel, usage.Suggest(a.logLevel, []string{"debug", "info", "warn", "error"}))
	}
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		switch {
		case attr.Key == slog.TimeKey && watched:
			return slog.Attr{}
		case attr.Key == slog.LevelKey && attr.Value.Any() == runner.LevelNotice:
			return slog.Any(slog.LevelKey, slog.LevelInfo)
		}
		return attr
	}}
	switch a.logFormat {
	case "", "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, usage.Errorf("--log-format %q: %s", a.logFormat, usage.Suggest(a.logFormat, []string{"text", "json"}))
}

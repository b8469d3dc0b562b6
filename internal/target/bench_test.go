package target

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/flipgate/flipgate/internal/proc"
	"github.com/flipgate/flipgate/protocol"
)

var benchPrompt = strings.Repeat("Mia has 9 pens. ", 16)

func parallel(b *testing.B, call func() error) {
	b.ReportAllocs()
	b.SetParallelism(32)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if err := call(); err != nil {
				b.Error(err)
			}
		}
	})
}

func BenchmarkOpenAI(b *testing.B) {
	response := completion(benchPrompt, "stop")
	address := serve(b, func(w http.ResponseWriter, _ *http.Request, _ string) { fmt.Fprint(w, response) })
	b.Run("target", func(b *testing.B) {
		target, ctx := open(b, Spec{Type: "openai", BaseURL: address, Model: "m"}, options("OPENAI_API_KEY="+testKey)), b.Context()
		parallel(b, func() error {
			_, err := target.Call(ctx, ask(benchPrompt))
			return err
		})
	})
	b.Run("bare", func(b *testing.B) {
		client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}}
		defer client.CloseIdleConnections()
		parallel(b, func() error {
			body, _ := json.Marshal(map[string]any{"model": "m", "messages": messagesOf(protocol.Input{Text: benchPrompt})})
			resp, err := client.Post(address, "application/json", bytes.NewReader(body))
			if err != nil {
				return err
			}
			defer func() { _ = resp.Body.Close() }()
			var got struct {
				Choices []struct{ Message protocol.Message }
			}
			return json.NewDecoder(resp.Body).Decode(&got)
		})
	})
}

func BenchmarkProcess(b *testing.B) {
	b.Run("target", func(b *testing.B) {
		target := open(b, echoProcess, options())
		for b.Loop() {
			if _, err := target.Call(b.Context(), ask(benchPrompt)); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("bare", func(b *testing.B) {
		p, err := proc.Start(proc.Command{Args: echoProcess.Run, Env: options().Env})
		if err != nil {
			b.Fatal(err)
		}
		defer p.Close()
		lines := bufio.NewReader(p.Stdout)
		for b.Loop() {
			fmt.Fprintf(p.Stdin, "{\"id\":1,\"input\":%s}\n", quote(benchPrompt))
			var got struct{ Reply string }
			if line, _ := lines.ReadSlice('\n'); json.Unmarshal(line, &got) != nil {
				b.Fatalf("got %q", line)
			}
		}
	})
}

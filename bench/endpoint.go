package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
)

// traffic is what the endpoint has been asked, in any order.
type traffic struct{ Calls, Checksum uint64 }

// endpoint speaks Chat Completions, and replies to each question with its worked answer.
type endpoint struct {
	responses       map[string][]byte
	calls, checksum atomic.Uint64
}

// serveEndpoint is the role of the endpoint for a file of problems.
func serveEndpoint(ctx context.Context, args []string) error {
	problems, err := readProblems(args[0])
	if err != nil {
		return err
	}
	e := &endpoint{responses: map[string][]byte{}}
	for _, p := range problems {
		e.responses[p.Question], err = json.Marshal(object{
			"id": "chatcmpl-1", "object": "chat.completion", "model": modelName,
			"choices": []object{{"index": 0, "finish_reason": "stop", "message": message{"assistant", p.Answer}}},
			"usage":   object{"prompt_tokens": len(p.Question) / 4, "completion_tokens": len(p.Answer) / 4},
		})
		if err != nil {
			return err
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{delay}/chat/completions", e.complete)
	mux.HandleFunc("POST /traffic", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(traffic{e.calls.Swap(0), e.checksum.Swap(0)})
	})
	fmt.Println("http://" + listener.Addr().String())
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	if err := http.Serve(listener, mux); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

func (e *endpoint) complete(w http.ResponseWriter, r *http.Request) {
	body, readErr := io.ReadAll(r.Body)
	delay, delayErr := time.ParseDuration(r.PathValue("delay"))
	response, known := e.responses[gjson.GetBytes(body, "messages.0.content").Str]
	if readErr != nil || delayErr != nil || !known {
		http.Error(w, "not one of the benchmark's requests", http.StatusBadRequest)
		return
	}
	e.calls.Add(1)
	e.checksum.Add(uint64(crc32.ChecksumIEEE(body)))
	time.Sleep(delay)
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(response)
}

// baseURL is where the endpoint replies after a delay.
func baseURL(endpoint string, delay time.Duration) string { return endpoint + "/" + delay.String() }

// takeTraffic gives what the endpoint has been asked since the last time.
func takeTraffic(endpoint string) (t traffic, err error) {
	response, err := http.Post(endpoint+"/traffic", "", nil)
	if err != nil {
		return t, err
	}
	defer func() { _ = response.Body.Close() }()
	return t, json.NewDecoder(response.Body).Decode(&t)
}

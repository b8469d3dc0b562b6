package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/flipgate/flipgate/internal/target/direct"
)

const modelName = "bench"

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// modelRow is GSM8K on an openai target, in one process.
type modelRow struct {
	repeats, concurrency int
	delay                time.Duration
	goal                 float64
}

// prepare starts the endpoint for GSM8K, and writes a suite that calls it.
func (m modelRow) prepare(b *bench, crew *crew) (problems []problem, endpoint string, w work, err error) {
	if problems, err = readProblems(b.gsm8kFile()); err != nil {
		return nil, "", w, err
	}
	if endpoint, err = crew.serve(b.self, "endpoint", b.gsm8kFile()); err != nil {
		return nil, "", w, err
	}
	w = work{cases: len(problems), repeats: b.scaled(m.repeats), concurrency: m.concurrency}
	w.suite, err = b.writeProblems(problems, modelSuite(baseURL(endpoint, m.delay)))
	return problems, endpoint, w, err
}

func (m modelRow) measure(b *bench, ctx context.Context) ([]figure, error) {
	crew := newCrew(ctx)
	defer crew.stop()
	problems, endpoint, w, err := m.prepare(b, crew)
	if err != nil {
		return nil, err
	}
	base := baseURL(endpoint, m.delay)
	ours, bare, err := b.race(ctx, endpoint, problems, w, func(int) string { return base })
	if err != nil {
		return nil, err
	}
	figures := []figure{rate("rate", w.executions(), ours.Took, bare, m.goal), memory(ours, 0)}
	if m.delay > 0 || !direct.Supported {
		return figures, nil
	}
	// The bare loop is as anyone would write it. This one has flipgate's own way to a local server.
	address, err := url.Parse(endpoint)
	if err != nil {
		return nil, err
	}
	tuned, err := bareModel(ctx, direct.New(address), problems, w, func(int) string { return base })
	alike := rate("rate", w.executions(), ours.Took, tuned, 0)
	alike.of = "tuned loop"
	return append(figures, alike), err
}

func modelSuite(base string) object {
	return object{"target": object{"type": "openai", "base_url": base, "model": modelName}}
}

// race has flipgate and the bare loop do the same work, and asks the endpoint whether they did.
func (b *bench) race(ctx context.Context, endpoint string, problems []problem, w work, base func(lane int) string, flags ...string) (ours cost, bare time.Duration, err error) {
	var ourTraffic, bareTraffic traffic
	err = b.inTurn(func() (err error) {
		if ours, err = b.run(ctx, w, flags...); err == nil {
			ourTraffic, err = takeTraffic(endpoint)
		}
		return err
	}, func() (err error) {
		if bare, err = bareModel(ctx, &http.Transport{MaxIdleConnsPerHost: w.concurrency}, problems, w, base); err == nil {
			bareTraffic, err = takeTraffic(endpoint)
		}
		return err
	})
	if err == nil && ourTraffic != bareTraffic {
		err = fmt.Errorf("the two sides sent different requests: flipgate %+v, the bare loop %+v", ourTraffic, bareTraffic)
	}
	return ours, bare, err
}

func bareModel(ctx context.Context, transport http.RoundTripper, problems []problem, w work, base func(lane int) string) (time.Duration, error) {
	client := &http.Client{Transport: transport}
	defer client.CloseIdleConnections()
	return loop{calls: w.executions(), lanes: w.concurrency}.time(ctx, func(lane, i int) error {
		return complete(client, base(lane), problems[i%len(problems)])
	})
}

func complete(client *http.Client, base string, p problem) error {
	request, err := json.Marshal(struct {
		Model    string    `json:"model"`
		Messages []message `json:"messages"`
	}{modelName, []message{{"user", p.Question}}})
	if err != nil {
		return err
	}
	response, err := client.Post(base+"/chat/completions", "application/json", bytes.NewReader(request))
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	var got struct{ Choices []struct{ Message message } }
	if json.Unmarshal(body, &got) != nil || len(got.Choices) != 1 || got.Choices[0].Message.Content != p.Answer {
		return fmt.Errorf("the bare loop got %s: %.200s", response.Status, body)
	}
	return nil
}

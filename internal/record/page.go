package record

import (
	"errors"
	"fmt"

	"github.com/flipgate/flipgate/protocol"
)

// pageFormat opens every packed list of labels or texts. As with blocks, every
// format that was ever written must go on being read. JSON would be plainer, but
// took half the time of a run of a million cases.
const pageFormat = 1

// PackLabels encodes and compresses the labels of consecutive cases.
func PackLabels(labels []Label) []byte {
	return packList(labels, func(w *writer, l *Label) {
		for _, text := range [...]string{l.ID, l.Family, l.Unit, string(l.Must), l.VariantOf, l.Transform, l.Content} {
			w.text(text)
		}
		w.int(int64(l.Position))
		w.int(int64(l.Depth))
		w.texts(l.Expected)
	})
}

// UnpackLabels is the inverse of PackLabels.
func UnpackLabels(packed []byte) ([]Label, error) {
	return unpackList(packed, func(r *reader, l *Label) {
		l.ID, l.Family, l.Unit, l.Must = r.text(), r.text(), r.text(), protocol.Must(r.text())
		l.VariantOf, l.Transform, l.Content = r.text(), r.text(), r.text()
		l.Position, l.Depth, l.Expected = int(r.int()), int(r.int()), r.texts()
	})
}

// PackTexts encodes and compresses the texts of consecutive cases.
func PackTexts(texts []Text) []byte {
	return packList(texts, func(w *writer, t *Text) {
		w.input(t.Input)
		if w.bool(t.Prompt != nil); t.Prompt != nil {
			w.input(*t.Prompt)
		}
		w.texts(t.Replies)
		w.texts(t.Asked)
		w.text(t.Origin)
	})
}

// UnpackTexts is the inverse of PackTexts.
func UnpackTexts(packed []byte) ([]Text, error) {
	return unpackList(packed, func(r *reader, t *Text) {
		if t.Input = r.input(); r.bool() {
			prompt := r.input()
			t.Prompt = &prompt
		}
		t.Replies, t.Asked, t.Origin = r.texts(), r.texts(), r.text()
	})
}

func packList[T any](items []T, write func(*writer, *T)) []byte {
	w := append(make(writer, 0, 64*len(items)+8), pageFormat)
	w.int(int64(len(items)))
	for i := range items {
		write(&w, &items[i])
	}
	return Compress(w)
}

func unpackList[T any](packed []byte, read func(*reader, *T)) ([]T, error) {
	const leastBytes = 5 // of a label or a text
	data, err := Decompress(packed)
	if err != nil {
		return nil, fmt.Errorf("damaged cases: %w", err)
	}
	if len(data) == 0 || data[0] != pageFormat {
		return nil, errors.New("cases of an unknown format; upgrade flipgate")
	}
	r := reader{data: data[1:]}
	items := make([]T, r.count(leastBytes))
	for i := range items {
		read(&r, &items[i])
	}
	if !r.finished() {
		return nil, errors.New("damaged cases: they do not decode")
	}
	return items, nil
}

func (w *writer) input(in protocol.Input) {
	w.text(in.Text)
	w.int(int64(len(in.Messages)))
	for _, m := range in.Messages {
		w.text(m.Role)
		w.text(m.Content)
	}
}

func (r *reader) input() protocol.Input {
	in := protocol.Input{Text: r.text()}
	for range r.count(2) {
		in.Messages = append(in.Messages, protocol.Message{Role: r.text(), Content: r.text()})
	}
	return in
}

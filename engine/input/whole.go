package input

import (
	"bytes"
	"context"
	"fmt"
)

// wholeFiles are read by the task itself, one after another, from the start each
// time. That takes no memory, and lets several be opened and decompressed at once.
type wholeFiles struct {
	source *Source
	files  []File
	first  Place
	head   *Head // of a batch whose command is given that header; or nil
	isRead bool  // whether a scan has reached the end
}

func (w *wholeFiles) scan(ctx context.Context, request scanRequest) error {
	for _, f := range w.files {
		o, err := w.source.openFile(f, Decoders{})
		if err != nil {
			return err
		}
		if err = w.checkHeader(o); err == nil {
			err = o.scanWhole(ctx, request)
		}
		o.release()
		if err != nil {
			return err
		}
	}
	w.isRead = true
	return nil
}

func (w *wholeFiles) verify() error { return nil }

func (w *wholeFiles) place() Place { return w.first }

func (w *wholeFiles) close() {}

func (w *wholeFiles) checkHeader(o *opened) error {
	if w.head == nil || o.isEmpty() || bytes.Equal(o.syntax.Header.Text, w.head.Header.Text) {
		return nil
	}
	return o.blame(&HeaderError{o.syntax.Header.Text, w.head.Header.Text, w.head.File})
}

// A HeaderError reports a file whose header is not that of an earlier one.
type HeaderError struct {
	Got, Want []byte
	Earlier   File
}

func (e *HeaderError) Error() string {
	trim := func(header []byte) []byte { return bytes.TrimRight(header, "\r\n\x00") }
	return fmt.Sprintf("its header %.200q differs from that of %s, %.200q", trim(e.Got), e.Earlier.Name(), trim(e.Want))
}

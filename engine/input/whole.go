package input

import (
	"context"
)

// wholeFiles are read by the task itself, one after another, from the start each
// time. That takes no memory, and lets several be opened and decompressed at once.
type wholeFiles struct {
	source *Source
	files  []File
	first  Place
	isRead bool // whether a scan has reached the end
}

func (w *wholeFiles) scan(ctx context.Context, request scanRequest) error {
	for _, f := range w.files {
		o, err := w.source.openUnchecked(f, Decoders{})
		if err != nil {
			return err
		}
		err = w.source.checkAgainstFirst(o)
		if err == nil {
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

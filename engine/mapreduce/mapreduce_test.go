package mapreduce

import (
	"bytes"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func joinRecords(key []byte, records iter.Seq[[]byte], emit func([]byte)) error {
	line := append(bytes.Clone(key), ':')
	for record := range records {
		line = append(append(line, ' '), record...)
	}
	emit(line)
	return nil
}

func TestAJobGivesWhatRunGives(t *testing.T) {
	same := func(record []byte, emit func([]byte)) error {
		emit(record)
		return nil
	}
	for _, c := range []struct {
		name, text string
		job        Job
		want       string // or part of the error
	}{
		{"in", "b\t2\r\na\t9\r\nb\t10\r\nb\t2\r\n", Job{}, "a: a\t9\nb: b\t10 b\t2 b\t2\n"},
		{"in", "b 2\na 9\nb 1e1\n", Job{Map: same, Separator: ' ', Keys: []string{"1,1", "2,2nr"}}, "a: a 9\nb: b 1e1 b 2\n"},
		{"in.csv", "n,city\n1,\"x,y\"\n2,z\n3,\"x,y\"\n", Job{Header: true, Keys: []string{"city"}}, "x,y: 1,\"x,y\" 3,\"x,y\"\nz: 2,z\n"},
		{"in.csv", "city,n\n\"x,y\",1\n\"x,z\",2\n", Job{Header: true, Map: same, Separator: ','}, "x,y: \"x,y\",1\nx,z: \"x,z\",2\n"},
		{"in", "\"x,y\",1\n\"x,z\",2\n", Job{Map: same, CSV: true}, "x,y: \"x,y\",1\nx,z: \"x,z\",2\n"},
		{"in", `{"k":"b"}` + "\n" + `{"k":"a"}`, Job{Map: same, Keys: []string{".k"}}, `a: {"k":"a"}` + "\n" + `b: {"k":"b"}` + "\n"},
		{"in", "a\n", Job{Keys: []string{"3,3"}}, "no record has a field 3"},
		{"in", "a\n", Job{Keys: []string{"@file"}}, "@file cannot be a key"},
		{"in", "a\n", Job{Parts: 2}, "only a Dir has Parts"},
		{"in", "a\n", Job{Inputs: []string{"-"}}, "standard input or a pipe"},
		{"in", "a\nb\n", Job{Map: func(record []byte, _ func([]byte)) error {
			return map[string]error{"b": errors.New("no b")}[string(record)]
		}}, "in:2: no b"},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		c.job.Inputs, c.job.Reduce, c.job.Output = append(c.job.Inputs, path), joinRecords, &out
		err := Run(t.Context(), c.job)
		if err == nil && out.String() != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %q and %v, want %q", c.text, out.String(), err, c.want)
		}
	}
}

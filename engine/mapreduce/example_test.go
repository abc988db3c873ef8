package mapreduce_test

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"os"

	"linemill/engine/mapreduce"
)

// A word count.
func Example() {
	err := mapreduce.Run(context.Background(), mapreduce.Job{
		Inputs: []string{"testdata/fruit.txt"},
		Map: func(line []byte, emit func([]byte)) error {
			for word := range bytes.FieldsSeq(line) {
				emit(fmt.Appendf(nil, "%s\t1", word))
			}
			return nil
		},
		Keys: []string{"1,1"},
		Reduce: func(word []byte, records iter.Seq[[]byte], emit func([]byte)) error {
			count := 0
			for range records {
				count++
			}
			emit(fmt.Appendf(nil, "%s %d", word, count))
			return nil
		},
		Output: os.Stdout,
	})
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// fig 1
	// pear 2
}

package shuffle

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linemill/codec"
	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/spill"
)

// order returns the numbers below n, as a seed orders them.
func order(seed uint64, n int) []uint64 {
	numbers, p := make([]uint64, n), newPermutation(seed)
	for i := range numbers {
		numbers[i] = uint64(i)
	}
	slices.SortFunc(numbers, func(a, b uint64) int { return cmp.Compare(p.of(a), p.of(b)) })
	return numbers
}

// checkEven is a chi-squared test. It allows five standard deviations either way, since
// counts that are too even are no more random than uneven ones.
func checkEven(t *testing.T, what string, counts map[string]float64, cells int) {
	var total, squares float64
	for _, count := range counts {
		total, squares = total+count, squares+count*count
	}
	statistic, freedom := squares/(total/float64(cells))-total, float64(cells-1)
	if math.Abs(statistic-freedom) > 5*math.Sqrt(2*freedom) {
		t.Errorf("%s: chi-squared is %.0f, with %.0f degrees of freedom", what, statistic, freedom)
	}
}

func TestTheOrderIsUniform(t *testing.T) {
	orders, places, neighbours := map[string]float64{}, map[string]float64{}, map[string]float64{}
	for seed := range uint64(60_000) {
		orders[fmt.Sprint(order(seed, 5))]++
		places[fmt.Sprint(slices.Index(order(seed, 40), seed%40), seed%40)]++
	}
	checkEven(t, "all orders of five rows", orders, 120)
	checkEven(t, "each row's place among forty", places, 40*40)

	const rows, classes = 200_000, 30
	long := order(1, rows)
	for i := 0; i < rows; i += 2 {
		neighbours[fmt.Sprint(long[i]*classes/rows, long[i+1]%classes)]++
	}
	checkEven(t, "neighbours in one long order", neighbours, classes*classes)
}

func TestTheOrderDependsOnlyOnPositionsAndTheSeed(t *testing.T) {
	const rows, seed = 3000, 7
	for round, tuning := range []engine.Tuning{{Workers: 1}, {Workers: 16, Memory: 1 << 30}, {Workers: 3, Memory: 8 << 10}, {Workers: 2, Memory: 64 << 10}} {
		line := func(i uint64) string { return fmt.Sprintf("%d%s\n", i%1000, strings.Repeat("x", int(i)*round%17)) }
		source, dir := &input.Source{SplitSize: func(_, _ int64) int64 { return 300 << round }}, t.TempDir()
		for first := uint64(0); first < rows; first += rows / 3 {
			packing := []codec.Codec{codec.None, codec.Gzip}[(round+int(first)/1000)%2]
			var text bytes.Buffer
			w, path := packing.NewWriter(&text, 1), filepath.Join(dir, fmt.Sprint(first, packing.Suffix()))
			for i := range uint64(rows / 3) {
				_, _ = w.Write([]byte(line(first + i))) // Close reports it
			}
			err := cmp.Or(w.Close(), os.WriteFile(path, text.Bytes(), 0o600))
			file, statErr := input.Stat(path)
			if err := cmp.Or(err, statErr); err != nil {
				t.Fatal(err)
			}
			source.Files = append(source.Files, file)
		}
		var got, want strings.Builder
		for _, i := range order(seed, rows) {
			want.WriteString(line(i))
		}
		tuning.Disk = spill.Dir(dir)
		job := engine.Job{Stages: []engine.Stage{Stage(engine.Input{Source: source}, seed, []byte("\n"))}, Output: &output.Stream{To: &got}, Tuning: tuning}
		if _, err := engine.Run(t.Context(), job); err != nil || got.String() != want.String() {
			t.Errorf("under %+v the order is another; %v", tuning, err)
		}
	}
}

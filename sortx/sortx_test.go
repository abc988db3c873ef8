package sortx

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"linemill/sortx/offheap"
)

func blockOf(records []string) *Block {
	var b Block
	for _, r := range records {
		b.Append([]byte(r))
	}
	return &b
}

// encode sorts records into a run, and checks each item's Shared on the way.
func encode(t testing.TB, order *Order, records []string) []byte {
	t.Helper()
	batch, err := NewBatch(64<<20, offheap.SmallPages)
	if err != nil {
		t.Fatal(err)
	}
	defer batch.Free()
	batch.Reset(order)
	var keyer Keyer
	if order.NewKeyer != nil {
		keyer = order.NewKeyer()
	}
	for rest := *blockOf(records); len(rest.Spans) > 0; {
		taken, err := batch.Add(&rest, keyer, nil)
		if err != nil {
			t.Fatal(err)
		}
		rest = rest.Slice(taken, len(rest.Spans))
	}
	batch.Sort()

	var oneByOne, last []byte
	items := batch.Items()
	for it := items.Next(); it != nil; it = items.Next() {
		shared := 0
		for shared < min(len(last), len(it.Key)) && last[shared] == it.Key[shared] {
			shared++
		}
		if it.Shared != shared/column*column {
			t.Fatalf("%q shares %d bytes with %q, but Shared is %d", it.Key, shared, last, it.Shared)
		}
		oneByOne, last = AppendItem(oneByOne, it), it.Key
	}
	run := make([]byte, 0, batch.EncodedSize()+2*Padding)
	for e := NewEncoder(batch.Items()); e.Next != nil; {
		run = e.Append(run, len(run)+500, 1<<62, 1<<30)
	}
	if !bytes.Equal(run, oneByOne) {
		t.Fatal("the encoder's short cut writes other bytes than AppendItem")
	}
	return run
}

func merge(t testing.TB, order *Order, runs [][]byte, r Range) (records []string) {
	t.Helper()
	var inputs []Input
	for _, run := range runs {
		inputs = append(inputs, Input{Source: InMemory(run)})
	}
	var m Merger
	m.Reset(inputs, r)
	for it := m.Next(); it != nil; it = m.Next() {
		lead, rest := order.Record(it)
		record := order.AppendRecord(nil, it)
		if !bytes.Equal(slices.Concat(lead, rest), record) {
			t.Fatalf("Record gives %q and %q, and AppendRecord %q", lead, rest, record)
		}
		records = append(records, slices.Repeat([]string{string(record)}, int(it.Count))...)
	}
	if m.Err() != nil {
		t.Fatal(m.Err())
	}
	return records
}

func TestAppendLinesAgreesWithNext(t *testing.T) {
	orders := []*Order{{}, {NewKeyer: func() Keyer { return firstWord{} }, Partitions: 3}, {NewKeyer: func() Keyer { return firstWord{Folded} }}}
	inputs := hardInputs(rand.New(rand.NewPCG(4, 4)))
	for _, s := range allStrings("a ", 9) {
		inputs["words"] = append(inputs["words"], s, s+" and a tail that all share "+s, "\x00"+s+s)
	}
	for name, records := range inputs {
		for _, order := range orders {
			var runs [][]byte
			var sources []Input
			for part := range slices.Chunk(records, len(records)/3+1) {
				runs = append(runs, encode(t, order, part))
				sources = append(sources, Input{Source: InMemory(runs[len(runs)-1])})
			}
			var m Merger
			m.Reset(sources, Range{})
			var got, want []byte
			for it := m.Next(); it != nil; it = m.Next() {
				got = append(got, bytes.Repeat(append(order.AppendRecord(nil, it), '\n'), int(it.Count))...)
				got = m.AppendLines(slices.Grow(got, 5000), order, '\n', len(got)+4000)
			}
			for _, record := range merge(t, order, runs, Range{}) {
				want = append(append(want, record...), '\n')
			}
			if !bytes.Equal(got, want) || m.Records() != int64(len(records)) {
				t.Errorf("%s: wrong lines, or %d of them", name, m.Records())
			}
		}
	}
}

// allStrings returns every string over alphabet of up to n bytes.
func allStrings(alphabet string, n int) []string {
	all := []string{""}
	for i := 0; len(all[i]) < n; i++ {
		for _, c := range []byte(alphabet) {
			all = append(all, all[i]+string([]byte{c}))
		}
	}
	return all
}

func hardInputs(r *rand.Rand) map[string][]string {
	inputs := map[string][]string{"none": nil, "tiny": allStrings("\x00\x01\xff", 6), "two heads": allStrings("\x00a", 11)}
	for _, prefix := range []int{4, 5, 6, 7, 8, 15, 300, nearColumns*column - 2, 2100} {
		name := fmt.Sprint("prefix of ", prefix)
		for _, s := range allStrings("\x00b", 4) {
			inputs[name] = append(inputs[name], strings.Repeat("p", prefix)+s, strings.Repeat("p", prefix)+s)
		}
	}
	for _, s := range allStrings("ab", 7) { // these part in several far columns
		inputs["far"] = append(inputs["far"], strings.Repeat("p", nearColumns*column)+strings.ReplaceAll(s, "a", "aaaaa"))
	}
	for i := range 700 {
		inputs["each a prefix of the next"] = append(inputs["each a prefix of the next"], strings.Repeat("\x00", i))
		inputs["equal"] = append(inputs["equal"], "the same line, and again the same line")
		inputs["long"] = append(inputs["long"], strings.Repeat(fmt.Sprint(r.IntN(30)), r.IntN(200)))
	}
	for range 30_000 {
		inputs["many"] = append(inputs["many"], fmt.Sprint(r.IntN(4), "/", r.IntN(1<<r.IntN(30))))
	}
	return inputs
}

func TestSortAndMergeAgreeWithTheStandardSort(t *testing.T) {
	for name, records := range hardInputs(rand.New(rand.NewPCG(1, 1))) {
		r, want := rand.New(rand.NewPCG(2, 2)), slices.Sorted(slices.Values(records))
		for _, k := range []int{1, 2, 3, 17} {
			r.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
			if k == 2 {
				slices.Sort(records) // the batches then find themselves sorted
			}
			var runs [][]byte
			for i := range k {
				runs = append(runs, encode(t, &Order{}, records[i*len(records)/k:(i+1)*len(records)/k]))
			}
			// Any cuts, keys or not, give ranges that add up to the whole.
			var got []string
			var from []byte
			for i := 1; i < 5 && len(want) > 0; i++ {
				key := want[i*len(want)/5]
				if to := []byte(key[:len(key)-r.IntN(2)*len(key)/2]); bytes.Compare(to, from) > 0 {
					got, from = append(got, merge(t, &Order{}, runs, Range{from, to})...), to
				}
			}
			if got = append(got, merge(t, &Order{}, runs, Range{From: from})...); !slices.Equal(got, want) {
				t.Errorf("%s in %d runs: wrong order", name, k)
			}
		}
	}
}

// So many runs take bits of a player that would else hold the end of its column.
func TestAMergeOfThousandsOfRuns(t *testing.T) {
	r, order := rand.New(rand.NewPCG(5, 5)), &Order{Ties: ByArrival, NewKeyer: func() Keyer { return firstWord{} }}
	var runs [][]byte
	var all []string
	for i := range 2500 {
		var records []string
		for range 4 {
			records = append(records, fmt.Sprintf("%0*d %d", 5+r.IntN(3), r.IntN(40), i))
		}
		runs, all = append(runs, encode(t, order, records)), append(all, records...)
	}
	if slices.SortStableFunc(all, firstWord{}.compare); !slices.Equal(merge(t, order, runs, Range{}), all) {
		t.Error("wrong order")
	}
}

// firstWord keys a record by what stands before its first space.
type firstWord struct{ form Form }

func wordOf(record string) string {
	word, _, _ := strings.Cut(record, " ")
	return word
}

func (k firstWord) AppendKey(dst, record []byte) ([]byte, KeyShape, error) {
	word := wordOf(string(record))
	key := k.form.AppendText(dst, record[:len(word)])
	shape := KeyShape{Group: len(key) - len(dst), Form: k.form}
	if shape.Group == len(word)+1 {
		shape.Lead = len(word)
	}
	return key, shape, nil
}

func (k firstWord) compare(a, b string) int {
	a, b = wordOf(a), wordOf(b)
	if k.form&Folded != 0 {
		a, b = strings.ToUpper(a), strings.ToUpper(b)
	}
	if k.form&Reversed != 0 {
		a, b = b, a
	}
	return cmp.Compare(a, b)
}

func TestTiesAndForms(t *testing.T) {
	records := allStrings("\x00\x01 aA", 4)
	for _, s := range allStrings(" zZ{", 3) {
		for _, length := range []int{6, 14, tooLong - 3} {
			records = append(records, strings.Repeat("a", length)+s, s+strings.Repeat("A", length), "A"+strings.Repeat("a", length-1)+s)
		}
	}
	rand.New(rand.NewPCG(3, 3)).Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
	for ties, sign := range map[Ties]int{ByRecord: 1, ByRecordReversed: -1, ByArrival: 0} {
		for _, keyer := range []firstWord{{Plain}, {Reversed}, {Folded}, {Folded | Reversed}} {
			order := &Order{Ties: ties, NewKeyer: func() Keyer { return keyer }}
			want := slices.SortedStableFunc(slices.Values(records), func(a, b string) int {
				return cmp.Or(keyer.compare(a, b), sign*cmp.Compare(a, b))
			})
			var runs [][]byte
			for part := range slices.Chunk(records, 200) {
				runs = append(runs, encode(t, order, part))
			}
			if !slices.Equal(merge(t, order, runs, Range{}), want) {
				t.Errorf("ties %d, form %d: wrong order", ties, keyer.form)
			}
		}
	}
}

func TestRecodingAgreesWithASimpleLoop(t *testing.T) {
	memory := make([]byte, 512)
	for i := range memory {
		memory[i] = byte(i + 100)
	}
	for _, form := range []Form{Plain, Reversed, Folded, Folded | Reversed} {
		for start := range 256 {
			for _, length := range []int{0, 1, 7, 8, 9, 31, 32, 33, 64, 70} {
				text := memory[start : start+length]
				want := slices.Clone(text)
				for i, c := range want {
					if form&Folded != 0 && 'a' <= c && c <= 'z' {
						want[i] -= 'a' - 'A'
					}
					if form&Reversed != 0 {
						want[i] ^= 0xff
					}
				}
				for _, recode := range []func(dst, text []byte, f Form) bool{recode, recodePortably} {
					got := make([]byte, length, length+recodeSlack)
					if recode(got, text, form) != bytes.ContainsAny(text, "\x00\x01") || !bytes.Equal(got, want) {
						t.Fatalf("form %d of %x: got %x, or the wrong answer about low bytes", form, text, got)
					}
				}
			}
		}
	}
}

func TestBothWaysToCountLesserHeadsAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for n := 1; n <= mostSmall; n++ {
		var entries [mostSmall]entry
		for i := range entries {
			entries[i] = entry{r.Uint64() & 0xc000_0001_8000_0001, r.Uint32(), r.Uint32()}
		}
		var got, want [mostSmall]uint64
		countLesser(&got, &entries, n)
		if countLesserPortably(&want, &entries, n); !slices.Equal(got[:n], want[:n]) {
			t.Fatalf("%d entries: got %v, want %v", n, got[:n], want[:n])
		}
	}
}

// Users' part files must not change between releases or machines.
func TestPartitionsAreFixedAndEven(t *testing.T) {
	order := &Order{Partitions: 8, NewKeyer: func() Keyer { return firstWord{} }}
	var sizes [8]int
	for i := range 8000 {
		p, _ := order.PartitionOf(fmt.Append(nil, "key", i, " value"))
		sizes[p]++
	}
	if slices.Min(sizes[:]) < 900 || slices.Max(sizes[:]) > 1100 {
		t.Errorf("uneven partitions: %v", sizes)
	}
	var got []int
	for _, key := range []string{"", "fig", "pear", "plum"} {
		p, _ := order.PartitionOf([]byte(key))
		got = append(got, p)
	}
	if want := []int{7, 0, 6, 5}; !slices.Equal(got, want) {
		t.Errorf("partitions %v, want %v", got, want)
	}
}

func TestTallyCountsWithinItsLimit(t *testing.T) {
	const limit = 200 << 10
	tally := &Tally{Limit: limit}
	defer tally.Free()
	r, want, got, drains := rand.New(rand.NewPCG(4, 4)), map[string]uint64{}, map[string]uint64{}, 0
	var records []string
	for range 50_000 {
		record := strings.Repeat("\x00", r.IntN(20)) + fmt.Sprint(r.IntN(1 << r.IntN(12)))[r.IntN(2):]
		records = append(records, record)
		want[record]++
	}
	tally.Drain = func() error {
		drains++
		return tally.Each(func(record []byte, count uint64, _ []uint64) error {
			got[string(record)] += count
			return nil
		})
	}
	block := blockOf(records)
	err := tally.Add(block.Data, block.Spans, func(int, int, []uint32) error {
		if tally.Size() > limit+probeBatch*30 {
			t.Fatalf("size %d", tally.Size())
		}
		return nil
	})
	if err != nil || tally.Drain() != nil {
		t.Fatal(err)
	}
	if drains < 2 || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("wrong counts, in %d drains", drains)
	}
}

func TestATallyRestsOnlyWhileFewRecordsRepeat(t *testing.T) {
	for _, c := range []struct {
		distinct, patience int
		rests              bool
	}{{100, 0, false}, {1 << 30, 0, true}, {50_000, 0, true}, {50_000, 100_000, false}} {
		tally := &Tally{Limit: 64 << 20, Trial: Trial{Reach: 1 << 16, Patience: c.patience}}
		tally.Drain = func() error { return tally.Each(func([]byte, uint64, []uint64) error { return nil }) }
		rested := false
		for next := 0; next < 200_000; {
			var block Block
			for ; len(block.Spans) < 1000; next++ {
				block.Append(fmt.Append(nil, next%c.distinct))
			}
			if tally.Rests(len(block.Spans)) {
				rested = true
			} else if err := tally.Add(block.Data, block.Spans, func(int, int, []uint32) error { return nil }); err != nil {
				t.Fatal(err)
			}
		}
		if tally.Free(); rested != c.rests {
			t.Errorf("%+v: rested is %t", c, rested)
		}
	}
}

// Checksums keep damaged bytes from a merger; even so it must not crash on them.
func FuzzMerger(f *testing.F) {
	f.Add(encode(f, &Order{}, []string{"a", "common prefix one", "common prefix two", strings.Repeat("x", 300)}), []byte("common"))
	f.Fuzz(func(t *testing.T, run, from []byte) {
		run = slices.Grow(slices.Clone(run), Padding)
		var m Merger
		m.Reset([]Input{{Source: InMemory(run)}, {Source: InMemory(run)}}, Range{From: from})
		for items := 0; m.Next() != nil; items++ {
			if items > len(run) {
				t.Fatal("more items than the bytes can hold")
			}
		}
	})
}

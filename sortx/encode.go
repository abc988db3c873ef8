package sortx

// Totals describe the items that an Encoder has written.
type Totals struct {
	Items, Records int64
	// Weight is about the bytes that the records make when written out.
	Weight     int64
	LongestKey int
}

// Add counts one more item.
func (t *Totals) Add(it *Item) { t.add(len(it.Key), len(it.Value), it.Count) }

func (t *Totals) add(keyLen, valueLen int, count uint64) {
	t.Items++
	t.Records += int64(count)
	t.Weight += int64(keyLen+valueLen+1) * int64(count)
	if keyLen > t.LongestKey {
		t.LongestKey = keyLen
	}
}

// An Encoder writes items, as [AppendItem] does, a stretch at a time.
type Encoder struct {
	Totals
	// Next is the first item that is not yet written; nil at the end.
	Next  *Item
	items Items
}

// NewEncoder returns an encoder that stands before the first item.
func NewEncoder(items Items) *Encoder { return &Encoder{Next: items.Next(), items: items} }

// Skip counts the next item as written.
func (e *Encoder) Skip() {
	e.Add(e.Next)
	e.Next = e.items.Next()
}

// Append writes the next item, and more until dst has the given size or the total
// has the given weight. It stops before an item of more than giant bytes.
func (e *Encoder) Append(dst []byte, size int, weight int64, giant int) []byte {
	batch, _ := e.items.(*sortedBatch)
	for {
		e.Add(e.Next)
		dst = AppendItem(dst, e.Next)
		if batch != nil {
			dst = batch.appendShort(dst, size, weight, &e.Totals)
		}
		e.Next = e.items.Next()
		if e.Next == nil || len(dst) >= size || e.Weight >= weight || e.Next.Size() > giant {
			return dst
		}
	}
}

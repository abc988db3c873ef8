package sortx

// A Block is some records that lie in one buffer. Records travel in blocks, so
// that each step is a tight loop. Whoever is handed a block must not change it,
// and must copy what it means to keep.
type Block struct {
	Data  []byte
	Spans []Span
	// Offset is where Data lies in its file, for a block that was just read.
	Offset int64

	// Path names that file, for the keys that hold it.
	Path string
	// Packed says that Data is just the records, in order, each followed by a
	// newline or each by a NUL; it can then be copied or written in one piece.
	Packed bool

	// IsMapped says that Data is a file's own pages, which are never overwritten for the next block.
	IsMapped bool
	// Separators, if not nil, are where in Data a step has found fields to end, for the next step.
	Separators []uint32
	// Counts, if not nil, says how many times each record stands.
	Counts []uint64
	// Partitions, if not nil, puts each record in a partition, whatever its key.
	Partitions []uint16
	// Pairs, if not nil, says that each record is a normalised key and then a value.
	Pairs []Pair
}

// A Span is where a record lies in a block, without its terminator.
type Span struct{ Start, End uint32 }

// Record returns the i'th record.
func (b *Block) Record(i int) []byte { return b.Data[b.Spans[i].Start:b.Spans[i].End] }

// Reset empties a block that its owner fills with [Block.Append] or [Block.End].
func (b *Block) Reset() { *b = Block{Data: b.Data[:0], Spans: b.Spans[:0], Pairs: b.Pairs[:0]} }

// Append adds a copy of record.
func (b *Block) Append(record []byte) {
	start := len(b.Data)
	b.Data = append(b.Data, record...)
	b.End(start)
}

// End makes a record of what was appended to Data from start on.
func (b *Block) End(start int) { b.Spans = append(b.Spans, Span{uint32(start), uint32(len(b.Data))}) }

// Slice returns the records from i up to j, which share the block's memory.
func (b *Block) Slice(i, j int) Block {
	part := Block{Data: b.Data, Spans: b.Spans[i:j], Offset: b.Offset, Path: b.Path, Separators: b.Separators, Packed: b.Packed && j-i == len(b.Spans)}
	if b.Counts != nil {
		part.Counts = b.Counts[i:j]
	}
	if b.Pairs != nil {
		part.Pairs = b.Pairs[i:j]
	}
	if b.Partitions != nil {
		part.Partitions = b.Partitions[i:j]
	}
	return part
}

// Narrow is Slice for a block that was just read, with no more of Data than the records take.
func (b *Block) Narrow(i, j int) Block {
	start, end := b.Spans[i].Start, b.Spans[j-1].End
	if b.Packed {
		end++
	}
	part := Block{Data: b.Data[start:end], Spans: make([]Span, j-i), Offset: b.Offset + int64(start), Packed: b.Packed}
	for n, span := range b.Spans[i:j] {
		part.Spans[n] = Span{span.Start - start, span.End - start}
	}
	return part
}

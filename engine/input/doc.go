// Package input finds a job's files, and cuts them into splits: the shares of
// its map tasks.
//
// Where a cut falls depends on the input and the [CutOptions], never on the clock or the
// size of a read. So a rerun gives the same bytes, even if its mapper's output depends on
// where its input starts.
//
// Start with [List], put the files in a [Source], and call [Source.Cut]. A regular
// file is mapped into memory, and is cut without being read. A pipe or a compressed
// file is cut as it streams by, and a task may read its split while that is still
// arriving. How a file's text is read is decided by package syntax.
package input

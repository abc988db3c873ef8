// Package export loads the output of finished jobs into a MySQL or MariaDB
// table: all of it, unaltered, or none of it.
//
// The obvious tool is LOAD DATA LOCAL, but it turns errors into warnings and
// reads backslashes as escapes. So rows travel as the parameters of prepared
// multi-row INSERTs, in one transaction, and three checks catch a value that
// would not be stored as written:
//
//   - strict mode, for what the server knows to be wrong (session.go);
//   - the warnings and notes it raises for what it merely trims (load.go);
//   - a rule for each column type, for what it changes without a word, such
//     as 1.5 into an INT (values.go, numbers.go).
//
// One goroutine reads and checks the next batch while the server stores the
// last, so memory holds two batches whatever the size of the input.
//
// [Command] is the way in, and request.run below is the outline. The manual is
// docs/export.md.
package export

import (
	"context"
	"fmt"

	"github.com/go-sql-driver/mysql"
)

// A request says what to load, and where.
type request struct {
	server    *mysql.Config
	table     string
	columns   []string // empty for the table's own, in order
	dialect   dialect
	hasHeader bool
	upsert    bool
	dirs      []string
}

// run carries out the request and returns the number of rows it committed.
func (r request) run(ctx context.Context) (int64, error) {
	parts, err := findParts(r.dirs)
	if err != nil {
		return 0, err
	}
	s, err := connect(ctx, r.server)
	if err != nil {
		return 0, err
	}
	defer s.close()
	t, err := describe(ctx, s.conn, r)
	if err != nil {
		return 0, err
	}

	var rows int64
	in := reader{
		columns: t.columns, areListed: len(r.columns) > 0, dialect: r.dialect, hasHeader: r.hasHeader, maxLine: min(s.maxPacket, maxLineBytes),
	}
	out := loader{conn: s.conn, table: t}
	err = in.readAhead(ctx, parts, func(b batch) error {
		rows += int64(len(b.places))
		return out.store(ctx, b)
	})
	if err != nil {
		s.rollback(ctx)
		return 0, fmt.Errorf("nothing loaded: %w", err)
	}
	return rows, s.commit(ctx)
}

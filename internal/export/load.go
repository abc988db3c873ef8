package export

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/go-sql-driver/mysql"

	"linemill/internal/message"
)

// A loader inserts batches into a table.
type loader struct {
	conn  *sql.Conn
	table table

	// Most batches have as many rows as the last, so its statement is kept.
	statement     *sql.Stmt
	statementRows int
}

// store inserts a batch, or says which of its rows the server objects to.
//
// The server's messages are translated, and many name no row. So a batch that
// fails is undone and sent again a row at a time.
func (l *loader) store(ctx context.Context, b batch) error {
	if _, err := l.conn.ExecContext(ctx, "SAVEPOINT batch"); err != nil {
		return fmt.Errorf("before %s: %w", b.places[0], err)
	}
	err := l.insert(ctx, b)
	if err == nil {
		return nil
	}
	// A lost connection is no row's fault, and a lock would be waited for again.
	if code := errorCode(err); code != 0 && code != codeLockTimeout {
		if rowErr := l.findBadRow(ctx, b); rowErr != nil {
			return rowErr
		}
	}
	return fmt.Errorf("sending %s to %s: %w", b.places[0], b.places[len(b.places)-1], err)
}

// findBadRow returns the error of the first row in b that fails by itself. It
// returns nil if no row is to blame, as when a deadlock took the savepoint.
func (l *loader) findBadRow(ctx context.Context, b batch) error {
	_, undoErr := l.conn.ExecContext(ctx, "ROLLBACK TO SAVEPOINT batch")
	canRetry := undoErr == nil && l.prepare(ctx, 1) == nil
	for i := 0; canRetry && i < len(b.places); i++ {
		if err := l.insert(ctx, b.row(i)); err != nil {
			return fmt.Errorf("%s: %w", b.places[i], l.explain(err))
		}
	}
	return nil
}

// explain rewords the two errors that a table's keys cause.
func (l *loader) explain(err error) error {
	const collationAdvice = "most collations take a, A and á for one key; COLLATE utf8mb4_bin tells them apart"
	switch {
	case errorCode(err) == codeDuplicateKey && l.table.key == nil:
		return message.WithHint(err, "--upsert updates the rows that are already there. Note that "+collationAdvice)
	case isKeyGuard(err):
		return message.WithHint(fmt.Errorf("the row would overwrite one with a different (%s), as a unique index takes the two for the same",
			listNames(l.table.key)), collationAdvice)
	}
	return err
}

func (l *loader) insert(ctx context.Context, b batch) error {
	if err := l.prepare(ctx, len(b.places)); err != nil {
		return err
	}
	if _, err := l.statement.ExecContext(ctx, b.values...); err != nil {
		return err
	}
	return l.checkWarnings(ctx)
}

func (l *loader) prepare(ctx context.Context, rows int) (err error) {
	if l.statement != nil {
		if l.statementRows == rows {
			return nil
		}
		if err := l.statement.Close(); err != nil {
			return err
		}
	}
	l.statementRows = rows
	l.statement, err = l.conn.PrepareContext(ctx, l.table.insertSQL(rows))
	return err
}

// checkWarnings makes an error of any warning or note from the last statement,
// but for the two that are about the SQL and not about the values.
func (l *loader) checkWarnings(ctx context.Context) error {
	var count int
	if err := l.conn.QueryRowContext(ctx, "SHOW COUNT(*) WARNINGS").Scan(&count); err != nil || count == 0 {
		return err
	}
	var (
		level   string
		warning mysql.MySQLError
		first   error
	)
	err := eachRow(ctx, l.conn, "SHOW WARNINGS", nil, []any{&level, &warning.Number, &warning.Message}, func() {
		count--
		if first == nil && warning.Number != codeDeprecated && warning.Number != codeUnsafeToLog {
			first = fmt.Errorf("the server would alter a value: %w", new(warning))
		}
	})
	switch {
	case err != nil:
		return err
	case first == nil && count > 0:
		return message.WithHint(fmt.Errorf("the server raised %d warnings that it does not show", count), "raise its max_error_count")
	}
	return first
}

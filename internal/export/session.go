package export

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/go-sql-driver/mysql"

	"linemill/internal/message"
)

// The server's error numbers that get special treatment.
const (
	codeAccessDenied   = 1045
	codeDuplicateKey   = 1062
	codeUnknownSetting = 1193
	codeLockTimeout    = 1205
	codeDeprecated     = 1287
	codeUnsafeToLog    = 1592
	codeResultOverflow = 1690
)

const connectTimeout = 30 * time.Second

// settings replace the server's defaults, which may be lax:
//   - The whole sql_mode is replaced, as some modes change values (EMPTY_STRING_IS_NULL, for one).
//   - With autocommit off, nothing lasts without a COMMIT, even after a deadlock has ended the transaction.
//   - A select limit would hide columns and keys.
//   - MariaDB can be set to ignore CHECK constraints. Only MariaDB reads a /*M! comment.
const settings = `SET NAMES utf8mb4,
	SESSION sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ZERO_DATE,NO_ZERO_IN_DATE,ERROR_FOR_DIVISION_BY_ZERO',
	sql_notes = 1, unique_checks = 1, foreign_key_checks = 1, autocommit = 0,
	sql_select_limit = ` + largestInteger + ` /*M!100201 , check_constraint_checks = 1 */`

// notesSetting turns notes on where recent MariaDB's note_verbosity has silenced them.
const notesSetting = "SET SESSION note_verbosity = 'basic'"

// A session is one connection and its one transaction. It is never reopened:
// a new connection would carry on without the rows sent so far.
type session struct {
	pool      *sql.DB
	conn      *sql.Conn
	maxPacket int
}

func connect(ctx context.Context, cfg *mysql.Config) (*session, error) {
	cfg.Logger = &mysql.NopLogger{}
	cfg.MaxAllowedPacket = 0 // ask the server
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, err
	}
	s := &session{pool: sql.OpenDB(connector)}
	if err := s.start(ctx); err != nil {
		s.close()
		err = fmt.Errorf("connecting to %s: %w", cfg.Addr, err)
		if errorCode(err) == codeAccessDenied {
			err = message.WithHint(err, passwordAdvice)
		}
		return nil, err
	}
	return s, nil
}

func (s *session) start(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if s.conn, err = s.pool.Conn(ctx); err != nil {
		return err
	}
	if _, err := s.conn.ExecContext(ctx, settings); err != nil {
		return err
	}
	if _, err := s.conn.ExecContext(ctx, notesSetting); err != nil && errorCode(err) != codeUnknownSetting {
		return err
	}
	return s.conn.QueryRowContext(ctx, "SELECT @@max_allowed_packet").Scan(&s.maxPacket)
}

// commit cannot be interrupted once it has begun, for then nobody would know
// whether the rows are in.
func (s *session) commit(ctx context.Context) error {
	_, err := s.conn.ExecContext(context.WithoutCancel(ctx), "COMMIT")
	if err != nil {
		return message.WithHint(fmt.Errorf("committing: %w", err),
			"the table has either all of the rows or none; look before you export again, or use --upsert")
	}
	return nil
}

// rollback waits for the server to undo the rows and drop its locks. If that
// fails or is interrupted, closing the connection has the same effect.
func (s *session) rollback(ctx context.Context) {
	_, _ = s.conn.ExecContext(ctx, "ROLLBACK")
}

// close reports no error, as none could change what is in the table.
func (s *session) close() {
	if s.conn != nil {
		_ = s.conn.Close()
	}
	_ = s.pool.Close()
}

// errorCode returns the server's number for err, or 0 if err is not from the server.
func errorCode(err error) uint16 {
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return e.Number
	}
	return 0
}

// eachRow scans each row of a query's result into dest and calls visit.
func eachRow(ctx context.Context, conn *sql.Conn, query string, args, dest []any, visit func()) error {
	rows, err := conn.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

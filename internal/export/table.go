package export

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"linemill/internal/message"
)

// A table is what an export needs to know of its destination.
type table struct {
	name    string
	columns []column // one for each field of a line
	key     []column // those by which --upsert finds a row; nil without it
}

// A column is a row of information_schema.COLUMNS, and what an export makes of it.
type column struct {
	name      string
	kind      string // "decimal"
	declared  string // "decimal(8,2) unsigned"
	places    int    // digits kept after the point, or anyPlaces
	maxBytes  int64  // the most that a string may take
	isText    bool   // it has a character set
	nullable  bool
	generated bool
	invisible bool

	inKey   bool // it is in the table's key for --upsert
	convert rule // nil for a type that export does not know
}

func (c column) isBinary() bool {
	return strings.HasSuffix(c.kind, "binary") || strings.HasSuffix(c.kind, "blob")
}

// anyPlaces stands for the places of a column that sets none, such as a plain DOUBLE.
const anyPlaces = -1

// describe looks up the table that r names, and refuses one that cannot keep
// the promises of an export.
func describe(ctx context.Context, conn *sql.Conn, r request) (table, error) {
	t := table{name: r.table}
	if err := checkRollback(ctx, conn, t.name); err != nil {
		return t, err
	}
	all, err := readColumns(ctx, conn, t.name)
	if err != nil {
		return t, fmt.Errorf("reading the columns of %s: %w", t.name, err)
	}
	if t.columns, err = chooseColumns(all, r.columns); err != nil {
		return t, fmt.Errorf("table %s: %w", t.name, err)
	}
	if i := slices.IndexFunc(t.columns, func(c column) bool { return c.convert == nil }); i >= 0 {
		c := t.columns[i]
		return t, message.WithHint(fmt.Errorf("table %s: column %s has the type %s, which export cannot load", t.name, c.name, c.declared),
			"load the values into a TEXT column and convert them in SQL, or leave %s out of the data and of --columns", c.name)
	}
	if r.upsert {
		err = t.chooseKey(ctx, conn)
	}
	return t, err
}

func checkRollback(ctx context.Context, conn *sql.Conn, name string) error {
	const query = `SELECT t.ENGINE, (SELECT e.TRANSACTIONS FROM information_schema.ENGINES e WHERE e.ENGINE = t.ENGINE)
		FROM information_schema.TABLES t WHERE t.TABLE_SCHEMA = DATABASE() AND t.TABLE_NAME = ?`
	var engine, transactions sql.NullString
	switch err := conn.QueryRowContext(ctx, query, name).Scan(&engine, &transactions); {
	case errors.Is(err, sql.ErrNoRows):
		return message.WithHint(fmt.Errorf("the database has no table %q that this user may see", name),
			"export does not create tables: CREATE TABLE first, and GRANT INSERT on it")
	case err != nil:
		return fmt.Errorf("looking for table %s: %w", name, err)
	case !engine.Valid:
		return message.WithHint(fmt.Errorf("%s is a view, and what lies under it may be unable to roll back", name),
			"export to the table itself")
	case transactions.String != "YES":
		return message.WithHint(fmt.Errorf("table %s is stored by %s, which cannot roll back a failed export", name, engine.String),
			"convert it: ALTER TABLE %s ENGINE=InnoDB", quoteName(name))
	}
	return nil
}

func readColumns(ctx context.Context, conn *sql.Conn, name string) ([]column, error) {
	const query = `SELECT COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, COALESCE(NUMERIC_SCALE, DATETIME_PRECISION),
			COALESCE(CHARACTER_OCTET_LENGTH, 0), CHARACTER_SET_NAME IS NOT NULL, IS_NULLABLE = 'YES',
			EXTRA LIKE '% GENERATED%', EXTRA LIKE '%INVISIBLE%'
		FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION`
	var (
		all    []column
		c      column
		places sql.Null[int]
	)
	dest := []any{&c.name, &c.kind, &c.declared, &places, &c.maxBytes, &c.isText, &c.nullable, &c.generated, &c.invisible}
	err := eachRow(ctx, conn, query, []any{name}, dest, func() {
		c.places = anyPlaces
		if places.Valid {
			c.places = places.V
		}
		c.convert = ruleFor(c)
		all = append(all, c)
	})
	return all, err
}

// chooseColumns returns the columns that names lists or, given none, those
// that are neither generated nor invisible.
func chooseColumns(all []column, names []string) ([]column, error) {
	if len(names) == 0 {
		chosen := slices.DeleteFunc(all, func(c column) bool { return c.generated || c.invisible })
		if len(chosen) == 0 {
			return nil, errors.New("every column is generated or invisible; name the ones to load with --columns")
		}
		return chosen, nil
	}
	var chosen []column
	for _, name := range names {
		name = strings.TrimSpace(name)
		switch i := indexOf(all, name); {
		case i < 0:
			return nil, message.WithHint(fmt.Errorf("there is no column %q", name), "the columns are %s", listNames(all))
		case all[i].generated:
			return nil, fmt.Errorf("column %s is generated, and takes no values", name)
		case indexOf(chosen, name) >= 0:
			return nil, message.Usagef("--columns names %s twice", name)
		default:
			chosen = append(chosen, all[i])
		}
	}
	return chosen, nil
}

// chooseKey finds a unique key whose every column is loaded, the primary key
// if it will do. Without one, an upsert would quietly be a plain insert.
func (t *table) chooseKey(ctx context.Context, conn *sql.Conn) error {
	keys, err := readUniqueKeys(ctx, conn, t.name)
	if err != nil {
		return fmt.Errorf("reading the keys of %s: %w", t.name, err)
	}
	isLeftOut := func(name string) bool { return indexOf(t.columns, name) < 0 }
	for _, key := range keys {
		if slices.ContainsFunc(key, isLeftOut) {
			continue
		}
		for _, name := range key {
			c := &t.columns[indexOf(t.columns, name)]
			c.inKey = true
			t.key = append(t.key, *c)
		}
		return nil
	}
	return message.WithHint(fmt.Errorf("table %s has no unique key within the columns %s, so --upsert would double its rows",
		t.name, listNames(t.columns)), "add a PRIMARY KEY or UNIQUE index on the columns that identify a row")
}

// readUniqueKeys returns the names of each key's columns, the primary key first.
// A part of a key that is an expression has the name "".
func readUniqueKeys(ctx context.Context, conn *sql.Conn, tableName string) ([][]string, error) {
	const query = `SELECT SEQ_IN_INDEX = 1, COALESCE(COLUMN_NAME, '') FROM information_schema.STATISTICS
		WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ? AND NON_UNIQUE = 0
		ORDER BY INDEX_NAME <> 'PRIMARY', INDEX_NAME, SEQ_IN_INDEX`
	var (
		keys      [][]string
		startsKey bool
		name      string
	)
	err := eachRow(ctx, conn, query, []any{tableName}, []any{&startsKey, &name}, func() {
		if startsKey || keys == nil {
			keys = append(keys, nil)
		}
		last := &keys[len(keys)-1]
		*last = append(*last, name)
	})
	return keys, err
}

// indexOf finds a column as SQL does, whatever the case of its name.
func indexOf(columns []column, name string) int {
	return slices.IndexFunc(columns, func(c column) bool { return strings.EqualFold(c.name, name) })
}

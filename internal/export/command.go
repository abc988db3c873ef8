package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"linemill/internal/command/cmdline"
	"linemill/internal/message"
	"linemill/internal/observe/show"
)

const help = `Examples:
  linemill export --to mysql://etl@db.example/stats --table words out
  linemill export --to mysql://etl@db.example/stats --table daily \
      --columns day,user,clicks --upsert --password-file ~/.etl-password out/2026-03-01
  linemill export --to 'mysql://etl@localhost/stats?socket=/run/mysqld/mysqld.sock' \
      --table sales --csv by-country/FR

Load the part files of finished jobs, compressed or not, into an existing MySQL
or MariaDB table. Each line is a row, and a field that is exactly \N is NULL.
What looks like a header, CSV's quotes or an escape is refused until a flag says
how to read it.

All rows go in one transaction. A row that the server would refuse, cut or round
is named by file and line, and then nothing is loaded.

The password comes from --password-file, or else from MYSQL_PWD.`

// options are the flags as typed. Those that need no parsing are set directly in the request.
type options struct {
	request
	to           string
	passwordFile string

	isCSV, isEscaped, isRaw bool
}

// Command returns the `linemill export` command.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:           "export --to mysql://USER@HOST/DATABASE --table TABLE DIR...",
		Short:         "Load a job's output into a MySQL or MariaDB table",
		Long:          help,
		Args:          cobra.ArbitraryArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, dirs []string) error {
			r, err := o.toRequest(cmd.Flags(), dirs)
			if err != nil {
				return err
			}
			rows, err := r.run(cmd.Context())
			if err != nil {
				return err
			}
			// The rows are committed: a closed stderr must not say otherwise.
			_, _ = fmt.Fprintf(cmd.ErrOrStderr(), "linemill: exported %s to %s\n", show.Count(rows, "row"), r.table)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.to, "to", "", "the database's `URL`: "+urlForm)
	flags.StringVar(&o.table, "table", "", "the `TABLE` to load, which must exist")
	flags.StringSliceVar(&o.columns, "columns", nil, "the column of each field, as `A,B,C` (default: the table's, in order)")
	flags.SetNormalizeFunc(cmdline.SeparatorAs("field-separator"))
	flags.StringVarP(&o.dialect.separator, "field-separator", "t", "", "the `TEXT` between fields (default: a tab, or a comma in CSV)")
	flags.BoolVar(&o.hasHeader, "header", false, "skip each part's first row")
	flags.BoolVar(&o.isCSV, "csv", false, "read CSV, as in parts named .csv")
	flags.BoolVar(&o.isEscaped, "escaped", false, `read \t, \n, \r and \\ as escapes, as run writes them in values from JSON`)
	flags.BoolVar(&o.isRaw, "raw", false, "load quotes and backslashes as they stand")
	flags.BoolVar(&o.upsert, "upsert", false, "update a row whose key is already there, so that a load can be repeated")
	flags.StringVar(&o.passwordFile, "password-file", "", "read the password from the first line of `FILE`")
	cmd.SetFlagErrorFunc(flagError)
	return cmd
}

func (o options) toRequest(flags *pflag.FlagSet, dirs []string) (r request, err error) {
	r = o.request
	r.dirs = dirs
	if r.dialect.separator == `\t` {
		r.dialect.separator = "\t"
	}
	for q, isGiven := range map[quoting]bool{quoted: o.isCSV, escaped: o.isEscaped, raw: o.isRaw} {
		if isGiven && r.dialect.quoting != unstated {
			return r, message.Usagef("give only one of --csv, --escaped and --raw")
		} else if isGiven {
			r.dialect.quoting = q
		}
	}
	if r.server, err = parseURL(o.to); err != nil {
		return r, err
	}
	if err := r.validate(flags); err != nil {
		return r, err
	}
	r.server.Passwd, err = readPassword(o.passwordFile)
	return r, err
}

func (r request) validate(flags *pflag.FlagSet) error {
	isURL := func(s string) bool { return strings.Contains(s, "://") }
	switch {
	case r.table == "":
		return message.Usagef("export needs --table, the table to load")
	case len(r.dirs) == 0:
		return message.Usagef("export needs the output directory of at least one job")
	case slices.ContainsFunc(r.dirs, isURL):
		return message.Usagef("export reads local directories, and a URL belongs after --to")
	case flags.Changed("field-separator") && r.dialect.separator == "" || strings.Contains(r.dialect.separator, "\n"):
		return message.Usagef("-t needs a separator that is not empty and has no newline")
	case r.dialect.quoting == quoted && !r.dialect.suitsCSV():
		return message.Usagef("with --csv, -t needs one byte that is not a quote")
	case flags.Changed("columns") && len(r.columns) == 0:
		return message.Usagef("--columns is empty; list the columns, or leave it out to load them all")
	}
	return nil
}

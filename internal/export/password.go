package export

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"linemill/internal/message"
)

const passwordAdvice = "put the password in MYSQL_PWD, or in a file named by --password-file"

// readPassword returns the first line of file or, with no file, MYSQL_PWD.
func readPassword(file string) (string, error) {
	if file == "" {
		return os.Getenv("MYSQL_PWD"), nil
	}
	f, err := os.Open(file)
	if err != nil {
		// Leave the name out: it may be the password itself, given by mistake.
		return "", fmt.Errorf("opening the --password-file: %w", errors.Unwrap(err))
	}
	defer f.Close()
	const longest = 4096
	lines := bufio.NewScanner(heedBOM(f))
	lines.Buffer(nil, longest)
	if !lines.Scan() && lines.Err() != nil {
		return "", fmt.Errorf("reading the --password-file: %w", lines.Err())
	}
	return lines.Text(), nil
}

// flagError rewords the complaints in which pflag quotes a whole argument, for
// that may be the mysql client's -pSECRET, or a URL with a password in it.
func flagError(_ *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := "--" + unknown.GetSpecifiedName()
		if unknown.GetSpecifiedShortnames() != "" {
			name = name[1:]
		}
		if name == "-p" || name == "--password" {
			return message.Usagef("unknown flag %s: %s", name, passwordAdvice)
		}
		err = fmt.Errorf("unknown flag %s", name)
	}
	if strings.Contains(err.Error(), "://") {
		return message.Usagef("a flag with a URL in it is mistyped; write --to %s", urlForm)
	}
	return message.Usagef("%w", err)
}

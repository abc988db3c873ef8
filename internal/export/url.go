package export

import (
	"net/url"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"linemill/internal/message"
)

const urlForm = "mysql://USER@HOST[:PORT]/DATABASE"

// parseURL turns the value of --to into the driver's settings.
//
// No message quotes any of it, since a malformed URL can hold a password
// anywhere. Nor does any option reach the driver unread: among the driver's
// own is one that lets the server fetch any local file.
func parseURL(raw string) (*mysql.Config, error) {
	if raw == "" {
		return nil, message.Usagef("export needs --to %s", urlForm)
	}
	if holdsPassword(raw) {
		return nil, message.Usagef("--to holds a password, which other users can see in the process list; %s", passwordAdvice)
	}
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "mysql" && u.Scheme != "mariadb" ||
		u.User.Username() == "" || len(u.Path) < len("/d") || u.Fragment != "" {
		return nil, message.Usagef("--to must have the form %s", urlForm)
	}
	return driverConfig(u)
}

// holdsPassword looks at a URL before it is parsed, as a / or ? or # in a password
// would make its first half pass for a port and the rest for a database.
func holdsPassword(raw string) bool {
	_, rest, _ := strings.Cut(raw, "://")
	at := strings.LastIndex(rest, "@")
	return at >= 0 && strings.Contains(rest[:at], ":")
}

func driverConfig(u *url.URL) (*mysql.Config, error) {
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, message.Usagef("the options in --to must have the form ?NAME=VALUE&NAME=VALUE")
	}
	cfg := mysql.NewConfig()
	cfg.User, cfg.DBName = u.User.Username(), u.Path[1:]
	cfg.Net, cfg.Addr, cfg.TLSConfig = "tcp", u.Host, "preferred"
	if u.Port() == "" {
		cfg.Addr = strings.TrimSuffix(u.Host, ":") + ":3306"
	}
	if query.Has("socket") {
		cfg.Net, cfg.Addr, cfg.TLSConfig = "unix", query.Get("socket"), "false"
	}
	if query.Has("tls") {
		cfg.TLSConfig = query.Get("tls")
	}
	query.Del("socket")
	query.Del("tls")
	switch {
	case len(query) > 0:
		return nil, message.Usagef("--to takes only the options socket and tls; %s", passwordAdvice)
	case !slices.Contains([]string{"true", "skip-verify", "preferred", "false"}, cfg.TLSConfig):
		return nil, message.Usagef("the tls option of --to must be true, skip-verify, preferred or false")
	case cfg.Addr == "" || cfg.Net == "tcp" && u.Hostname() == "":
		return nil, message.Usagef("--to names neither a host nor a socket")
	case cfg.Net == "unix" && u.Host != "" && u.Host != "localhost":
		return nil, message.Usagef("--to names both a host and a socket; with a socket, the host is localhost")
	}
	return cfg, nil
}

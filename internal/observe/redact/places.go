package redact

// This file knows a secret by its name, or by where it stands.

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// secretWords are what the names of secrets hold, in lower case.
const secretWords = "password|passwd|passphrase|_pass|_pwd|secret|token|credential|authorization|" +
	"apikey|api_key|api-key|api.key|access_key|access-key|access.key|accesskey|account.key|account_key|private_key|private-key|private.key"

// isSecretName reports whether a variable or property of this name holds a secret.
func isSecretName(name string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "tokeniz", "") // a tokenizer is no token
	for word := range strings.SplitSeq(secretWords, "|") {
		if strings.Contains(name, word) {
			return true
		}
	}
	return strings.HasSuffix(name, "_key")
}

// places match where secrets stand. The secret is the only group.
var places = sync.OnceValue(func() []*regexp.Regexp {
	const value = `("[^"]*"|'[^']*'|[^\s'"&;|` + "`" + `]+)`
	// In a name, only _ . or - may follow the secret word, so "tokenizer: x" and "tokens=5" do not match.
	name := `(?:` + strings.ReplaceAll(secretWords, ".", `\.`) + `)(?:[_.-][\w.-]*)?`
	return []*regexp.Regexp{
		// scheme://user:SECRET@host, but not host:port/path@x
		regexp.MustCompile(`://[^\s/:@]*:([^\s/]+|[^\s/@]*[^\s/@\d][^\s@]*)@`),
		// API_TOKEN=SECRET, "password": "SECRET", Authorization: Bearer SECRET
		regexp.MustCompile(`(?i)` + name + `['"]?\s*[=:]\s*(?:(?:bearer|basic|token) +)?` + value),
		// --password SECRET
		regexp.MustCompile(`(?i)(?:^|\s)--?[\w-]*` + name + ` +` + value),
		// curl -u user:SECRET
		regexp.MustCompile(`\bcurl\b.*\s(?:-u *|--user[ =])['"]?[^\s:]+:([^\s'"]+)`),
		// mysql -pSECRET
		regexp.MustCompile(`\b(?:mysql|mariadb)\w*\s(?:[^|;]*\s)?-p` + value),
	}
})

// find returns the secrets that their places give away. Most text has none, and
// is spared the patterns.
func find(text string) (secrets []string) {
	mayHold := func(sign string) bool { return strings.Contains(text, sign) }
	if !isSecretName(text) && !slices.ContainsFunc([]string{"://", "curl", "mysql", "mariadb"}, mayHold) {
		return nil
	}
	for _, place := range places() {
		for _, match := range place.FindAllStringSubmatch(text, -1) {
			// "$TOKEN" only says where the secret is.
			if secret := strings.Trim(match[1], `'"`); !strings.HasPrefix(secret, "$") || match[1][0] == '\'' {
				secrets = append(secrets, secret)
			}
		}
	}
	return secrets
}

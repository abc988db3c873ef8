package export

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"linemill/internal/message"
)

// document is the rule for MySQL's JSON type, which stores a document parsed. It
// refuses what parsing would lose: digits of a number, the first value of a
// repeated key, or text after a zero byte. MariaDB's JSON is only a name for text.
func (c column) document(field string) (any, error) {
	if !json.Valid([]byte(field)) {
		return nil, errors.New("is not JSON")
	}
	decoder := json.NewDecoder(strings.NewReader(field))
	decoder.UseNumber()
	if err := checkJSONValue(decoder); err != nil {
		return nil, err
	}
	c.isText = true // the server lists no character set, but wants UTF-8
	return c.text(field)
}

// checkJSONValue reads the next value, with all that it holds.
func checkJSONValue(decoder *json.Decoder) error {
	token, err := decoder.Token()
	if err != nil {
		return err
	}
	if n, ok := token.(json.Number); ok {
		return checkJSONNumber(string(n))
	}
	if _, opens := token.(json.Delim); !opens {
		return nil
	}
	seen := map[json.Token]bool{}
	for decoder.More() {
		if token == json.Delim('{') {
			key, err := decoder.Token()
			if err != nil {
				return err
			}
			if seen[key] {
				return message.WithHint(fmt.Errorf("repeats the key %.40q, whose first value would be lost", key), "a TEXT column keeps both")
			}
			seen[key] = true
		}
		if err := checkJSONValue(decoder); err != nil {
			return err
		}
	}
	_, err = decoder.Token() // the closing bracket
	return err
}

// checkJSONNumber follows the server, which keeps an integer of 64 bits, with or
// without a sign, and makes a DOUBLE of any other number.
func checkJSONNumber(text string) error {
	_, signedErr := strconv.ParseInt(text, 10, 64)
	_, unsignedErr := strconv.ParseUint(text, 10, 64)
	if signedErr == nil || unsignedErr == nil {
		return nil
	}
	double := column{kind: "double", places: anyPlaces}
	if _, err := double.floatingNumber(text); err != nil {
		return message.WithHint(fmt.Errorf("holds the number %.40s, which the server would round", text),
			"write the number as a string, or load a TEXT column")
	}
	return nil
}

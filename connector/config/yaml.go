package config

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"malrisk/connector/files"
)

const (
	// maxYAML is over ten times the built-in rules together.
	maxYAML = 1 << 20
	// maxKeys bounds the parser's check for repeated keys, which compares every pair.
	maxKeys = 1000
)

var errNotUTF8 = errors.New("the text is not UTF-8: save the file as UTF-8")

const windowsPathAdvice = `in double quotes a backslash starts an escape: put a Windows path or a regex in 'single quotes'`

// readYAML returns the text of a user's YAML file, if decoding it is cheap and gives what was typed.
// Its errors quote nothing from the file, which may hold secrets. Faults of syntax are left to the decoder.
func readYAML(path string) ([]byte, error) {
	content, err := files.ReadUpTo(path, maxYAML)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(content) {
		line := 1 + bytes.Count(content[:bytes.IndexRune(content, utf8.RuneError)], []byte("\n"))
		return nil, files.Wrap(fmt.Sprintf("%s:%d", path, line), errNotUTF8)
	}
	left := 4 * maxYAML
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case err != nil && (strings.Contains(err.Error(), "escape") || strings.Contains(err.Error(), "hexdecimal")):
			return nil, files.Wrap(path, fmt.Errorf("%w; %s", err, windowsPathAdvice))
		case err != nil:
			return content, nil //nolint:nilerr // the end, or a fault of syntax
		}
		if err := checkNode(&document, &left); err != nil {
			return nil, files.Wrap(path, err)
		}
	}
}

// checkNode follows aliases, and takes each value's size from what is left.
func checkNode(node *yaml.Node, left *int) error {
	const nodeCost = 8
	switch *left -= nodeCost + len(node.Value); {
	case *left < 0:
		return errors.New("with its aliases written out, it is larger than the limit of 4 MiB")
	case node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys:
		return fmt.Errorf("line %d: more than the limit of %d keys", node.Line, maxKeys)
	case node.Style&yaml.DoubleQuotedStyle != 0 && strings.ContainsFunc(node.Value, isEscaped):
		return fmt.Errorf("line %d: %s", node.Line, windowsPathAdvice)
	case node.Alias != nil:
		return checkNode(node.Alias, left)
	}
	for _, child := range node.Content {
		if err := checkNode(child, left); err != nil {
			return err
		}
	}
	return nil
}

// isEscaped is true of what the \t of "C:\temp" or the \P of "C:\Program Files" turns into.
func isEscaped(r rune) bool { return unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp) }

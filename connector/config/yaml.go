package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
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
// Its errors quote nothing from the file, which may hold secrets. Most faults of syntax are left to the decoder.
func readYAML(path string) ([]byte, error) {
	content, err := files.ReadUpTo(path, maxYAML)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(content) {
		return nil, files.Wrap(fmt.Sprintf("%s:%d", path, lineAt(content, bytes.IndexRune(content, utf8.RuneError))), errNotUTF8)
	}
	left := 4 * maxYAML
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return content, files.Wrap(path, typingFault(content, err))
		}
		if err := checkNode(&document, &left); err != nil {
			return nil, files.Wrap(path, err)
		}
	}
}

var oddSpace = regexp.MustCompile(`(?m)^ *\t|\x{a0}`)

// typingFault names the common causes of a syntax error that the parser's message hides.
func typingFault(content []byte, err error) error {
	switch at := oddSpace.FindIndex(content); {
	case errors.Is(err, io.EOF):
	case strings.Contains(err.Error(), "escape") || strings.Contains(err.Error(), "hexdecimal"):
		return fmt.Errorf("%w; %s", err, windowsPathAdvice)
	case at != nil:
		return fmt.Errorf("not valid YAML: line %d has a tab or a no-break space; use plain spaces", lineAt(content, at[0]))
	}
	return nil
}

func lineAt(content []byte, offset int) int { return 1 + bytes.Count(content[:offset], []byte("\n")) }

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

package sandbox

import (
	"strconv"

	"github.com/go-faster/jx"

	"malrisk/scoring"
)

// maxText bounds each name, label and address that is kept from a report.
const maxText = 512

// The same field has different types in different sandboxes and versions, so these readers skip a
// value of another type. Malformed JSON is still an error.

// fields calls read for each key of an object. read must consume the value.
func fields(d *jx.Decoder, read func(key []byte) error) error {
	if d.Next() != jx.Object {
		return d.Skip()
	}
	return d.ObjBytes(func(_ *jx.Decoder, key []byte) error { return read(key) })
}

// field reads one key of an object.
func field(d *jx.Decoder, name string, read func() error) error {
	return fields(d, func(key []byte) error {
		if string(key) == name {
			return read()
		}
		return d.Skip()
	})
}

// items calls read for each item of an array, or once for a lone value.
func items(d *jx.Decoder, read func() error) error {
	if d.Next() != jx.Array {
		return read()
	}
	return d.Arr(func(*jx.Decoder) error { return read() })
}

// scalar returns a string's content or a number's digits, valid until the next read.
func scalar(d *jx.Decoder) ([]byte, error) {
	switch d.Next() {
	case jx.String:
		return d.StrBytes()
	case jx.Number:
		return d.Raw()
	}
	return nil, d.Skip()
}

// load is scalar into a buffer that is used again, which spares each Windows path, with its
// escapes, an allocation.
func load(d *jx.Decoder, buffer *[]byte) (err error) {
	if d.Next() == jx.String {
		*buffer, err = d.StrAppend((*buffer)[:0])
	} else {
		var digits []byte
		digits, err = scalar(d)
		*buffer = append((*buffer)[:0], digits...)
	}
	*buffer = (*buffer)[:min(len(*buffer), maxValue)]
	return err
}

// text stores a string or number.
func text(d *jx.Decoder, into *string) error {
	value, err := scalar(d)
	if len(value) > 0 {
		*into = scoring.Shorten(string(value[:min(len(value), maxText)]), maxText)
	}
	return err
}

// texts appends a string or each of an array's.
func texts(d *jx.Decoder, into *[]string) error {
	return items(d, func() error {
		var value string
		err := text(d, &value)
		if value != "" {
			*into = append(*into, value)
		}
		return err
	})
}

// textFields stores the named keys of an object.
func textFields(d *jx.Decoder, into map[string]*string) error {
	return fields(d, func(key []byte) error {
		if target := into[string(key)]; target != nil {
			return text(d, target)
		}
		return d.Skip()
	})
}

// maxNumber is above any real count, size, score or time in seconds, and keeps sums from overflowing.
const maxNumber = 1e12

// number reads a number, or a string that holds one; ok is false for anything else.
func number(d *jx.Decoder) (value float64, ok bool, err error) {
	digits, err := scalar(d)
	value, notNumber := strconv.ParseFloat(string(digits), 64)
	if notNumber != nil || !(value > -maxNumber && value < maxNumber) {
		return 0, false, err
	}
	return value, true, err
}

func integer[T int | int64](d *jx.Decoder, into *T) error {
	value, _, err := number(d)
	*into = T(value)
	return err
}

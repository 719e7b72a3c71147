package elastic

import "time"

// Term matches a field's exact value.
func Term(field string, value any) Object {
	return Object{"term": Object{field: Object{"value": value}}}
}

// Terms matches any of the values.
func Terms[T any](field string, values []T) Object { return Object{"terms": Object{field: values}} }

// Exists matches documents that have the field.
func Exists(field string) Object { return Object{"exists": Object{"field": field}} }

// Range matches by bounds such as "gte" and "lt".
func Range(field string, bounds Object) Object { return Object{"range": Object{field: bounds}} }

// During matches @timestamp from from up to, but not including, to.
func During(from, to time.Time) Object {
	return Range("@timestamp", Object{"gte": from.UTC(), "lt": to.UTC()})
}

// All matches what every query matches.
func All(queries ...Object) Object {
	return Object{"bool": Object{"filter": append([]Object{}, queries...)}}
}

// Any matches what at least one query matches.
func Any(queries ...Object) Object {
	return Object{"bool": Object{"should": queries, "minimum_should_match": 1}}
}

// Not matches what the query does not.
func Not(query Object) Object { return Object{"bool": Object{"must_not": []Object{query}}} }

package store

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/mappings"
	"malrisk/scoring"
)

// Template returns an index's template, marked so that Install can tell whether it is current.
func (s *Store) Template(index mappings.Index) (template map[string]any, meta elastic.TemplateMeta) {
	template = index.Template(s.Prefix)
	// Maps of texts and numbers always encode.
	content, _ := json.Marshal(template)
	meta = elastic.TemplateMeta{Format: document.Format, Checksum: scoring.ID(string(content))}
	template["_meta"] = map[string]any{"malrisk": meta}
	return template, meta
}

// Install brings the templates up to date and makes each alias exist. When they are in order it
// only reads, and needs no cluster privilege.
func (s *Store) Install(ctx context.Context) error {
	existing, err := s.ownIndices(ctx)
	if err != nil {
		return err
	}
	installed, err := s.Client.Templates(ctx, s.Prefix+"-*")
	// A role that may only run cannot see templates; the indices show that setup has been run.
	trusted := elastic.HasStatus(err, http.StatusForbidden) && len(existing) > 0
	if err != nil && !trusted {
		return fmt.Errorf("reading the index templates (run \"malrisk setup\" with a role that may manage them): %w", err)
	}
	for _, index := range mappings.Indices() {
		if err := checkFormat(installed[s.Alias(index.Name)].Format); err != nil {
			return fmt.Errorf("template %s: %w", s.Alias(index.Name), err)
		}
	}
	for _, index := range mappings.Indices() {
		alias := s.Alias(index.Name)
		if template, meta := s.Template(index); !trusted && installed[alias] != meta {
			if err := s.upgrade(ctx, index, template, existing[index.Name] != nil); err != nil {
				return fmt.Errorf("installing the template %s: %w", alias, err)
			}
		} else if trusted && existing[index.Name] == nil {
			return fmt.Errorf("%s is missing: run \"malrisk setup\" with a role that may manage templates", alias)
		}
		if existing[index.Name] == nil {
			if err := s.Client.CreateIndex(ctx, s.Ref(index.Name, scoring.Month(time.Now()), "").Index, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// upgrade writes the template last, since it is what says that the indices have the new fields.
func (s *Store) upgrade(ctx context.Context, index mappings.Index, template map[string]any, hasIndices bool) error {
	if hasIndices {
		if err := s.Client.PutMapping(ctx, s.Alias(index.Name), index.Mapping()); err != nil {
			return err
		}
	}
	return s.Client.PutTemplate(ctx, s.Alias(index.Name), template)
}

// ownIndices lists the indices behind the aliases, by kind.
func (s *Store) ownIndices(ctx context.Context) (map[string][]string, error) {
	var aliases []string
	for _, index := range mappings.Indices() {
		aliases = append(aliases, s.Alias(index.Name))
	}
	found, err := s.Client.Indices(ctx, aliases...)
	byKind := map[string][]string{}
	for _, index := range mappings.Indices() {
		for name := range found {
			if strings.HasPrefix(name, s.Alias(index.Name)+"-") {
				byKind[index.Name] = append(byKind[index.Name], name)
			}
		}
	}
	return byKind, err
}

// Uninstall deletes the store's indices and templates.
func (s *Store) Uninstall(ctx context.Context) error {
	existing, err := s.ownIndices(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Concat(slices.Collect(maps.Values(existing))...) {
		if err := s.Client.DeleteIndex(ctx, name); err != nil {
			return fmt.Errorf("deleting %s: %w", name, err)
		}
	}
	for _, index := range mappings.Indices() {
		if err := s.Client.DeleteTemplate(ctx, s.Alias(index.Name)); err != nil {
			return fmt.Errorf("deleting the template %s: %w", s.Alias(index.Name), err)
		}
	}
	return nil
}

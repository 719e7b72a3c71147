package check

import (
	"context"
	"net/http"

	"malrisk/connector/document"
	"malrisk/connector/elastic"
	"malrisk/mappings"
	"malrisk/scoring"
)

const runSetup = `Run "malrisk setup" with credentials that may manage index templates.`

func (c *checker) checkIndices(ctx context.Context, n notes) error {
	own := c.connector.Store
	absent, err := own.Absent(ctx)
	if err != nil {
		return err
	}
	templates, err := c.client.Templates(ctx, own.Prefix+"-*")
	switch hidden := elastic.HasStatus(err, http.StatusForbidden); {
	case hidden && len(absent) > 0:
		n.add(Failed, "missing-templates", "Not installed, and these credentials may not install them: "+some(absent)+".", runSetup)
	case hidden:
		n.ok("The indices exist. These credentials may not see their templates.")
	case err != nil:
		return err
	default:
		c.checkTemplates(n, templates)
	}
	return c.checkBlocks(ctx, n)
}

// checkTemplates fails nothing that "run" puts right by itself.
func (c *checker) checkTemplates(n notes, installed map[string]elastic.TemplateMeta) {
	var missing, outdated, newer []string
	for _, index := range mappings.Indices() {
		name := c.connector.Store.Alias(index.Name)
		_, current := c.connector.Store.Template(index)
		switch meta, exists := installed[name]; {
		case !exists:
			missing = append(missing, name)
		case meta.Format > document.Format:
			newer = append(newer, name)
		case meta != current:
			outdated = append(outdated, name)
		}
	}
	const install = `Run "malrisk setup". With these credentials "malrisk run" installs them too.`
	switch {
	case newer != nil:
		n.add(Failed, "newer-format", "A newer malrisk installed "+some(newer)+".", "Upgrade this one, or give it an index.prefix of its own.")
	case missing != nil:
		n.add(Note, "missing-templates", "Templates not yet installed: "+some(missing)+".", install)
	case outdated != nil:
		n.add(Note, "outdated-templates", "Templates from another version: "+some(outdated)+".", install)
	default:
		n.ok("The %s-* templates are current.", c.connector.Store.Prefix)
	}
}

// checkBlocks leaves out past months, which a site may well have made read-only.
func (c *checker) checkBlocks(ctx context.Context, n notes) error {
	var current []string
	for _, index := range mappings.Indices() {
		current = append(current, c.connector.Store.Ref(index.Name, scoring.Month(c.Now()), "").Index)
	}
	blocked, err := c.client.WriteBlocked(ctx, current)
	if blocked != nil {
		n.add(Failed, "write-blocked", "Closed to writes: "+some(blocked)+".",
			"Free disk space on the cluster, which lifts its own block, or remove the index.blocks setting.")
	}
	return err
}

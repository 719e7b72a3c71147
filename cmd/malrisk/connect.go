package main

import "malrisk/connector"

// connect returns the connector for the configured cluster.
func (a *app) connect() (*connector.Connector, error) {
	c, err := connector.New(a.settings, a.log)
	if err == nil {
		c.Runner.Progress = a.progress
	}
	return c, err
}

func (a *app) hasCluster() bool {
	return a.settings.Elasticsearch.URL != "" || a.settings.Elasticsearch.CloudID != ""
}

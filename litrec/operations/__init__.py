"""For whoever runs the site: its state, its metrics, and backups."""

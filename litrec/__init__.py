"""The site: settings, accounts, the command line, and jobs that span ingest and search."""

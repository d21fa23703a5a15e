"""The state of crawls: the frontier, recrawl planning, leases and site health."""

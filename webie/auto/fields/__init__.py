"""Field extraction: one module for each field of a post, whether the page is an article or a thread."""
